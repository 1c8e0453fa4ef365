# An annotated config. Only run_dir and data.train are required; docs/configuration.md lists every key.
# Paths start from the working directory. `verto check` on this file shows what the run would do.

run_dir: runs/en-de                 # all that the run writes; train again to resume
seed: 1
allow: []                           # codes of guessing checks to silence, such as [misaligned]

data:
  source_language: en               # the languages choose the columns of tables and translation memories
  target_language: de
  train:                            # one corpus, or a list
    - source: train.en.gz           # two files, line for line
      target: train.de.gz
    - path: memory.tmx              # one file with both sides: also .tsv, .csv and .jsonl
      repeat: 2                     # passes over it in an epoch
  valid:                            # leave it out, and some training pairs are held out instead
    source: val.en
    target: val.de
  test: 500                         # pairs held out and scored at the end; or a corpus
  max_length: 256                   # in pieces; longer pairs are dropped and counted

tokenizer:
  type: unigram                     # or bpe
  vocab_size: 8000                  # auto fits the corpus
  joint: true                       # one tokenizer for both languages
  # source_model: source.model      # or bring your own SentencePiece models
  # target_model: target.model

model:
  preset: small                     # tiny, small, base or big; the keys below override it
  dropout: 0.3                      # auto goes by how often each pair will be seen
  # width: 512
  # heads: 8

train:
  batch_tokens: 2048                # any number; auto picks one that fits
  # update_tokens: 8192             # a larger step, gathered from several batches
  epochs: 10                        # and/or max_steps, max_minutes, patience; auto fits the corpus
  learning_rate: 1e-3               # the peak itself, not a multiplier
  warmup_steps: 500
  valid_every: 500
  device: auto
  # init_from: runs/general         # fine-tune: the architecture and tokenizers come from that model

translate:                          # used for validation, and stored in the model as its defaults
  beam: 4
