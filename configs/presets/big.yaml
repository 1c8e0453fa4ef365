# The original Transformer's big size, for tens of millions of pairs.
model:
  encoder_layers: 6
  decoder_layers: 6
  width: 1024
  heads: 16
  feed_forward: 4096
