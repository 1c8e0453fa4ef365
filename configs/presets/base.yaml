# The original Transformer's base size, for millions of pairs.
model:
  encoder_layers: 6
  decoder_layers: 6
  width: 512
  heads: 8
  feed_forward: 2048
