# For when time is much shorter than the text.
model:
  encoder_layers: 3
  decoder_layers: 2
  width: 128
  heads: 4
  feed_forward: 512
