# The peers that tools/bench measures against, on the same build of PyTorch as environment.yml's LibTorch.
name: verto-benchmarks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pytorch=2.10.0=cpu_mkl*
  - mkl=2025.3.1
  - numpy=2.4.6
  - pyyaml=6.0.3
  - sentencepiece-spm=0.2.1
  - pip:
      - peft==0.22.0
      - sacrebleu==2.5.1
      - transformers==5.27.1
      # What OpenNMT-py imports in order to train.
      - configargparse==1.10.2
      - ctranslate2==4.8.1
      - fasttext-wheel==0.9.2
      - pyahocorasick==2.3.1
      - pyonmttok==1.37.1
      - rapidfuzz==3.14.7
      - spacy==3.8.21
      # What Eole imports besides.
      - huggingface-hub==2.8.0
      - pillow==13.0.0
      - safetensors==0.8.0
      - tokenizers==0.23.3
