verto_tests(demo demo verto_demo)

# The scripts and benchmarks have no C++ of their own for a sanitizer to check.
if(VERTO_WITH_LIBTORCH)
  verto_tests(scripts scripts)
  add_dependencies(scripts_tests verto verto_libtorch verto_demo_corpus)

  verto_tests(install install)
  add_dependencies(install_tests verto_installable)
  target_compile_definitions(install_tests PRIVATE VERTO_BUILD_FOLDER="${PROJECT_BINARY_DIR}" VERTO_CMAKE="${CMAKE_COMMAND}"
                             VERTO_GENERATOR="${CMAKE_GENERATOR}" VERTO_MAKE_PROGRAM="${CMAKE_MAKE_PROGRAM}"
                             VERTO_COMPILER="${CMAKE_CXX_COMPILER}" VERTO_BUNDLE_LIBRARIES=$<BOOL:${VERTO_BUNDLE_LIBRARIES}>)
  # Puts the example before the compiler's warnings and clang-tidy.
  add_executable(translate_example "${PROJECT_SOURCE_DIR}/examples/translate/translate.cpp")
  target_link_libraries(translate_example PRIVATE verto::verto)

  find_package(Python3 3.11 QUIET)
  if(Python3_FOUND)
    add_test(NAME benchmarks COMMAND Python3::Interpreter -B -m unittest discover -s "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks"
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools")
    set_tests_properties(benchmarks PROPERTIES LABELS scripts)
  endif()
endif()
