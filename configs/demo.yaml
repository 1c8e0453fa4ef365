# The demo of tools/quickstart. Its corpus is synthetic: tools/demo draws it from a small grammar.
run_dir: runs/demo
data:
  source_language: en
  target_language: de
  train: {source: runs/corpora/demo/train.en, target: runs/corpora/demo/train.de}
  valid: {source: runs/corpora/demo/valid.en, target: runs/corpora/demo/valid.de}
tokenizer:
  type: bpe               # with so few words, each becomes one piece
model:
  preset: tiny
  encoder_layers: 2
  decoder_layers: 2
  width: 64
  feed_forward: 192
  dropout: 0              # hardly a sentence is seen twice, so there is nothing to overfit
train:
  batch_tokens: 600
  max_steps: 1500
  learning_rate: 0.005
  warmup_steps: 150
  schedule: cosine
  valid_every: 500
  log_every: 100
  device: cpu
