# English to German on the text that papers score: the first phase. The `run` script beside this file fetches the
# text, adds the second phase and scores the model.
run_dir: runs/multi30k-tokenized
seed: 1
data:
  source_language: en
  target_language: de
  train: {source: runs/corpora/multi30k/train.tok.en, target: runs/corpora/multi30k/train.tok.de}
  valid: {source: runs/corpora/multi30k/val.tok.en, target: runs/corpora/multi30k/val.tok.de}
tokenizer:
  type: bpe
  vocab_size: 6000
model:
  preset: small
  encoder_layers: 4
  width: 192
  feed_forward: 384
  dropout: 0.25
train:
  batch_tokens: 2048
  epochs: 35
  learning_rate: 0.003
  warmup_steps: 1000
  weight_decay: 0.15
  average_decay: 0.999
  recase: 0             # the text is in small letters already
  valid_every: 1000
  valid_metric: bleu
translate:
  beam: 5
