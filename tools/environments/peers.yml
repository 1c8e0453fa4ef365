# The packages that tools/test-peers checks Verto's imports, exports and event files and documents against.
name: verto-peers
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
  - gettext-tools=0.25.1
  - pip:
      - ctranslate2==4.8.1
      - markdown-it-py==4.4.0
      - openpyxl==3.1.5
      - python-docx==1.2.0
      - peft==0.22.0
      - pytest==9.2.0
      - sentencepiece==0.2.3
      - tensorboard==2.22.0
      - transformers==5.27.1
