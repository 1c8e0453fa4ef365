# t5-small on LibreOffice's help. The script adds run_dir, the files and train.init_from.
data:
  source_language: en
  target_language: de
  valid:
    - name: help   # the first set chooses the best model
    - name: news   # shows what the model forgets
train:
  lora_rank: 16
  max_minutes: 15
