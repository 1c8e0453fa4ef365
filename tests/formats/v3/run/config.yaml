# Written by Verto: every setting of this run.
run_dir: run
seed: 1
allow: []
data:
  source_language: en
  target_language: de
  encoding: utf-8
  max_length: 256
  max_length_ratio: 9
  drop_duplicates: false
  shard_pairs: 100
  test: 5
  train:
    - source: train.en
      target: train.de
      repeat: 1
      tag: de
  valid:
    source: valid.en
    target: valid.de
    repeat: 1
tokenizer:
  type: bpe
  sample_sentences: 500000
model:
  preset: small
  encoder_layers: 1
  decoder_layers: 1
  width: 16
  heads: 2
  feed_forward: 16
  norm: pre
  activation: relu
  norm_type: layer
  gated: false
  head_size: 0
  dropout: 0.3
  attention_dropout: 0.1
  activation_dropout: 0.1
  tie_embeddings: all
train:
  batch_tokens: 200
  max_steps: 300
  learning_rate: 0.02
  warmup_steps: 50
  schedule: inverse_sqrt
  label_smoothing: 0.1
  adam_beta1: 0.9
  adam_beta2: 0.98
  weight_decay: 0.5
  clip_norm: 1
  precision: float32
  average_decay: 0.999
  consistency: 0
  both_directions: 0
  subword_sampling: 0
  recase: 0.05
  valid_every: 300
  valid_metric: chrf
  save_every: 300
  keep_checkpoints: 3
  log_every: 100
  device: cpu
  threads: 1
  freeze: []
  lora_rank: 0
translate:
  beam: 4
  length_penalty: 1
  split: "auto"
