# What tools/wheel makes a wheel self-contained with.
name: verto-wheel
channels:
  - conda-forge
  - nodefaults
dependencies:
  - auditwheel=6.6.0
  - patchelf=0.19.2
  - python=3.11
  - wheel
