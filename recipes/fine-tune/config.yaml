# For your own model and pairs. The script adds run_dir, data.train and train.init_from. The architecture and the
# tokenizers are the model's, and Verto fits every other setting to the pairs and the machine.
train:
  lora_rank: 0   # 16 trains adapters only, in less time and memory
  # freeze: [encoder]
