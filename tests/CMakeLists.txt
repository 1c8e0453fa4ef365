find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

# Helpers that any test may use. Those that need a folder of src are header-only.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(verto_test_support STATIC ${support_sources})
target_include_directories(verto_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(verto_test_support PUBLIC verto_common GTest::gtest)
set_property(SOURCE support/locations.cpp PROPERTY COMPILE_DEFINITIONS
             VERTO_SOURCE_DIR="${PROJECT_SOURCE_DIR}" VERTO_BINARY_DIR="${PROJECT_BINARY_DIR}")

# verto_tests(NAME FOLDER library...): one program, NAME_tests, from the sources in FOLDER.
function(verto_tests name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  verto_unity_by_subfolder(${name}_tests "${CMAKE_CURRENT_SOURCE_DIR}/${folder}" ${sources})
  target_link_libraries(${name}_tests PRIVATE verto_test_support GTest::gtest_main ${ARGN})
  if(NOT VERTO_SANITIZE)
    # Test code is mostly assertion macros, which take three times as long to compile when optimized.
    target_compile_options(${name}_tests PRIVATE -O0)
  endif()
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${name})
endfunction()

file(GLOB unit_folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/unit" unit/*)
foreach(folder IN LISTS unit_folders)
  if(TARGET verto_${folder})
    verto_tests(${folder} unit/${folder} verto_${folder})
  endif()
endforeach()

# These also call the libraries themselves.
target_link_libraries(cpu_tests PRIVATE hwy::hwy)
target_link_libraries(tokenizer_tests PRIVATE PkgConfig::sentencepiece PkgConfig::protobuf)

if(VERTO_WITH_LIBTORCH)
  verto_tests(system system verto_pipeline)
  if(TARGET system_tests)
    add_library(odd_host MODULE support/preload/odd_host.cpp)
    target_link_libraries(odd_host PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(system_tests verto verto_libtorch odd_host)
    if(TARGET verto_mpi)
      set_property(SOURCE system/workers_test.cpp PROPERTY COMPILE_DEFINITIONS VERTO_MPIRUN="${MPIEXEC_EXECUTABLE}")
    endif()
  endif()
endif()

add_library(verto_fuzz_driver STATIC fuzz/driver.cpp)
target_link_libraries(verto_fuzz_driver PUBLIC verto_test_support)
file(GLOB harnesses CONFIGURE_DEPENDS fuzz/*_fuzz.cpp)
foreach(harness IN LISTS harnesses)
  cmake_path(GET harness STEM name)
  add_executable(${name} "${harness}")
  target_link_libraries(${name} PRIVATE verto_fuzz_driver verto_convert)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS fuzz)
endforeach()

add_subdirectory(tools)
