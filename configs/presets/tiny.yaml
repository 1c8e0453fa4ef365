# For tens of thousands of pairs, on a CPU.
model:
  encoder_layers: 4
  decoder_layers: 4
  width: 128
  heads: 4
  feed_forward: 256
