# What `tools/quickstart SOURCE TARGET` trains: as much as a CPU can learn in two minutes.
# The script sets run_dir and the corpus. For a model to use, start from `verto init`.
run_dir: runs/quickstart
data:
  train: {source: train.source, target: train.target}   # with no valid, some pairs are held out
tokenizer:
  sample_sentences: 30000
model:
  preset: tiny
  encoder_layers: 2
  decoder_layers: 2
  dropout: 0.1
train:
  batch_tokens: 1000
  max_minutes: 2
  patience: 5             # a small corpus is learned before the time is up
  learning_rate: 0.003
  warmup_steps: 150
  schedule: cosine
  valid_every: 500
  valid_metric: loss
