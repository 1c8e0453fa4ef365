cmake_minimum_required(VERSION 3.25)
project(verto VERSION 0.1.0 LANGUAGES C CXX)

option(VERTO_WITH_LIBTORCH "Build the LibTorch backend, which training needs" ON)
option(VERTO_WITH_MPI "Build for training on several processes, if MPI is found" ON)
option(VERTO_BUILD_TESTS "Build the tests" ON)
option(VERTO_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
option(VERTO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/folders.cmake)
include(cmake/presets.cmake)

add_subdirectory(src)
verto_embed_presets(verto_config)
add_subdirectory(tools/demo)
add_subdirectory(tools/benchmarks/scale)

if(VERTO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
