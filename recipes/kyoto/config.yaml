# Japanese to English, with every setting left to Verto. The `run` script beside this file names the corpus's files.
run_dir: runs/kyoto
data:
  source_language: ja
  target_language: en
  train: {source: train.ja, target: train.en}
  valid: {source: dev.ja, target: dev.en}
train:
  max_minutes: 30
