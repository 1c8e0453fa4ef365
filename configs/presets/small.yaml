# For up to a few hundred thousand pairs.
model:
  encoder_layers: 3
  decoder_layers: 3
  width: 256
  heads: 4
  feed_forward: 1024
