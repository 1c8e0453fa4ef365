# English to German image captions. The `run` script beside this file fetches the corpus and scores the model.
run_dir: runs/multi30k
seed: 1
data:
  source_language: en
  target_language: de
  train: {source: runs/corpora/multi30k/train.en.gz, target: runs/corpora/multi30k/train.de.gz}
  valid: {source: runs/corpora/multi30k/val.en.gz, target: runs/corpora/multi30k/val.de.gz}
tokenizer:
  type: unigram
  vocab_size: 8000
  joint: true
model:
  preset: small
  dropout: 0.1
train:
  batch_tokens: 1800
  epochs: 10
  learning_rate: 0.0014
  warmup_steps: 500
  weight_decay: 0       # plain training, as the other toolkits of the benchmarks do it
  average_decay: 0
  recase: 0
  device: cpu
  precision: float32
translate:
  beam: 5
