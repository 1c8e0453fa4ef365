run_dir: run
data:
  source_language: en
  target_language: de
  train: {source: train.en, target: train.de, tag: de}
  valid: {source: valid.en, target: valid.de}
  test: 5
  shard_pairs: 100
tokenizer: {type: bpe}
model: {encoder_layers: 1, decoder_layers: 1, width: 16, heads: 2, feed_forward: 16}
train:
  batch_tokens: 200
  max_steps: 300
  learning_rate: 0.02
  valid_every: 300
  log_every: 100
  device: cpu
  precision: float32
  threads: 1
