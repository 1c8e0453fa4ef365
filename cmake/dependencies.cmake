if(SKBUILD)
  # The libraries are in the environment that pip runs in, or that its virtual environment was made from.
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(sys.base_prefix, end='')" OUTPUT_VARIABLE base)
  list(APPEND CMAKE_PREFIX_PATH "${base}")
endif()

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(LibXml2 REQUIRED)
find_package(hwy REQUIRED)
find_package(indicators REQUIRED)
# The header alone: its package's target would bring in TLS and compression, which the server does not offer.
find_path(VERTO_HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(sentencepiece REQUIRED IMPORTED_TARGET sentencepiece)
pkg_check_modules(protobuf REQUIRED IMPORTED_TARGET protobuf-lite absl_crc32c)
find_program(VERTO_PROTOC protoc REQUIRED)

if(VERTO_WITH_LIBTORCH)
  # A CUDA build of LibTorch asks which GPUs to compile for, and guesses badly without one. Verto has no
  # kernels, so any answer that nvcc accepts will do.
  set(TORCH_CUDA_ARCH_LIST 8.0)
  find_package(Torch 2.10 REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX) # at::parallel_for is inline OpenMP
  if(VERTO_WITH_MPI)
    find_package(MPI COMPONENTS C)
  endif()
endif()
