# What tools/test-wheel tests the Python package and the server with.
name: verto-clients
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - firefox=157.0
  - geckodriver=0.37.1
  # What Firefox loads, even without a window.
  - alsa-lib=1.2.16.1
  - gtk3=3.24.52
  - pip:
      - huggingface-hub==2.8.0
      - libretranslatepy==2.1.4
      - mypy==2.5.0
      - prometheus-client==0.27.0
      - pytest==9.2.0
      - schemathesis==4.32.5
      - selenium==4.51.0
      - sentencepiece==0.2.3
      - torch==2.10.0
