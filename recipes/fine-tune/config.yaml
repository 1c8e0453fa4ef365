# The script adds run_dir, data.train and train.init_from. The architecture and the tokenizers are the model's.
model:
  dropout: 0.1
  attention_dropout: 0
  activation_dropout: 0
train:
  epochs: 3
  learning_rate: 5e-5   # far below a new model's, so that what this one knows survives
  # freeze: [encoder, embeddings]
