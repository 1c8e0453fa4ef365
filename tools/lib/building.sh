# Configuring and building with the project's own environment.
# shellcheck disable=SC2154 # root and prefix come from common.sh and use_environment

# Prints cuda if there is a GPU whose driver can run CUDA 13, and otherwise cpu.
detect_device() {
  local driver
  if have nvidia-smi && driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2> /dev/null) &&
    [[ $driver =~ ^[0-9]+ ]]; then
    ((BASH_REMATCH[0] < 580)) || { echo cuda && return; }
    say "Building for the CPU: the GPU's driver is version ${BASH_REMATCH[0]}, and CUDA 13 needs 580 or newer"
  fi
  echo cpu
}

# The compiler and libraries, with the build of LibTorch that VERTO_DEVICE or the machine calls for.
use_build_environment() {
  local device=${VERTO_DEVICE:-auto}
  [[ $device != auto ]] || device=$(detect_device)
  case $device in
    cpu) use_environment build "$root/environment.yml" ;;
    # The override lets a machine without a GPU, such as a cluster's login node, install it too.
    cuda) CONDA_OVERRIDE_CUDA=13.0 use_environment build-cuda "$root/environment-cuda.yml" ;;
    *) refuse "VERTO_DEVICE is $device" "  fix: set it to auto, cpu or cuda" ;;
  esac
}

# configure FOLDER [CMAKE_OPTION...]: CMake's cache keeps the options for later calls.
configure() {
  local folder=$1 made_with
  local options=("${@:2}")
  use_build_environment
  made_with="$root $(< "$prefix/.finished")"
  if [[ ! -f $folder/.configured || $(< "$folder/.configured") != "$made_with" ]]; then
    rm -f -- "$folder/.configured"
    # A folder compiled as one unit reads its headers once, which is most of a clean build's time.
    options=(--fresh -G Ninja "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_C_COMPILER=$prefix/bin/gcc"
      "-DCMAKE_CXX_COMPILER=$prefix/bin/g++" -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      "${options[@]}")
  fi
  ((${#options[@]} > 0)) || return 0
  mkdir -p -- "$folder"
  if ! cmake -S "$root" -B "$folder" "${options[@]}" > "$folder/configure.log" 2>&1; then
    cat -- "$folder/configure.log" >&2
    fail "CMake could not configure $folder"
  fi
  printf '%s\n' "$made_with" > "$folder/.configured"
}

# clang_flags ENVIRONMENT: prints the flags with which Clang searches where that environment's g++ does unasked.
clang_flags() {
  printf '%s ' "--gcc-install-dir=$(dirname -- "$("$1/bin/g++" -print-libgcc-file-name)")" \
    "--sysroot=$1/x86_64-conda-linux-gnu/sysroot" "-isystem$1/include"
}

# build FOLDER TARGET...
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}" >&2
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  if [[ -n ${VERTO_TEST_DATA-} ]]; then
    [[ -d $VERTO_TEST_DATA ]] || refuse "VERTO_TEST_DATA is not a folder: $VERTO_TEST_DATA"
    # Tests run in other folders.
    VERTO_TEST_DATA=$(realpath -- "$VERTO_TEST_DATA")
  fi
  ctest --test-dir "$1" --parallel "${CTEST_PARALLEL_LEVEL:-$(nproc)}" --timeout 600 --output-on-failure \
    --no-tests=error --progress "${@:2}"
}

# use_verto [TARGET...]: sets `verto` to the program, which is built first, with the other targets, unless
# VERTO_BUILD_DIR names a build that the user keeps up to date.
use_verto() {
  if [[ -n ${VERTO_BUILD_DIR-} ]]; then
    [[ -x $VERTO_BUILD_DIR/verto ]] || refuse "VERTO_BUILD_DIR has no program named verto: $VERTO_BUILD_DIR"
    verto=$(realpath -- "$VERTO_BUILD_DIR")/verto
    return
  fi
  configure "$root/build"
  build "$root/build" verto verto_libtorch "$@"
  # shellcheck disable=SC2034 # for the caller
  verto=$root/build/verto
}
