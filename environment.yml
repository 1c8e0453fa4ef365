# What Verto needs to build, run and test. tools/build makes this environment by itself.
name: verto
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain. The system's compiler may be too old to link this LibTorch.
  - gcc=14.4.0
  - gxx=14.4.0
  - binutils=2.46.1
  - sysroot_linux-64=2.34
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
  # Training. find_package(Torch) looks for Protobuf.
  - libtorch=2.10.0=cpu_mkl*
  - mkl=2025.3.1
  - libprotobuf=6.33.5
  - openmpi=5.0.11
  # Libraries
  - cli11=2.7.2
  - cpp-httplib=0.43.2
  - fmt=12.1.0
  - icu=78.3
  - indicators=2.3
  # The other build links LZO, which is under the GPL.
  - libarchive=3.8.7=lgpl*
  - libhwy=1.4.0
  - libsentencepiece=0.2.1
  - libxml2-devel=2.15.4
  - nlohmann_json=3.12.0
  - xxhash=0.8.3
  - yaml-cpp=0.8.0
  - zlib=1.3.2
  # The Python package. The program and the library need none of these.
  - python=3.11
  - pip
  - nanobind=2.12.0
  # Tests
  - gtest=1.17.0
  - sentencepiece-spm=0.2.1
