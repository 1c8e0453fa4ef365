# English to German on the text that papers score. The `run` script beside this file fetches it and scores the model.
run_dir: runs/multi30k-tokenized
seed: 1
data:
  source_language: en
  target_language: de
  train: {source: runs/corpora/multi30k/train.tok.en, target: runs/corpora/multi30k/train.tok.de}
  valid: {source: runs/corpora/multi30k/val.tok.en, target: runs/corpora/multi30k/val.tok.de}
tokenizer:
  type: bpe
  vocab_size: 8000
model:
  preset: small
  dropout: 0.3
train:
  batch_tokens: 2048
  epochs: 48
  learning_rate: 0.002
  warmup_steps: 1500
  weight_decay: 0.22
  average_decay: 0.999
  valid_every: 1000
  valid_metric: bleu
translate:
  beam: 5
