verto_tests(demo demo verto_demo)

# The scripts and benchmarks have no C++ of their own for a sanitizer to check.
if(VERTO_WITH_LIBTORCH)
  verto_tests(scripts scripts)
  add_dependencies(scripts_tests verto verto_libtorch verto_demo_corpus)

  find_package(Python3 3.11 QUIET)
  if(Python3_FOUND)
    add_test(NAME benchmarks COMMAND Python3::Interpreter -B -m unittest discover -s "${CMAKE_CURRENT_SOURCE_DIR}/benchmarks"
             WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/tools")
    set_tests_properties(benchmarks PROPERTIES LABELS scripts)
  endif()
endif()
