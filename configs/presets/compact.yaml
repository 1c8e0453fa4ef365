# For when there is more time than quick can use, and too little for small.
model:
  encoder_layers: 3
  decoder_layers: 2
  width: 192
  heads: 6
  feed_forward: 512
