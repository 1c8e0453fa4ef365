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
  preset: tiny
  dropout: 0.2
  attention_dropout: 0
  activation_dropout: 0
train:
  batch_tokens: 1024
  update_tokens: 4096
  epochs: 70
  learning_rate: 0.005
  warmup_steps: 1200
  weight_decay: 0.08
  consistency: 1.5
  average_decay: 0.999
  valid_every: 500
  valid_metric: bleu
translate:
  beam: 5
