# Runs at install time. Copies into `private_dir` what `program` and `libraries` load, but for the system's own.
cmake_policy(VERSION 3.25...4.4)

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" LIBRARIES ${libraries} RESOLVED_DEPENDENCIES_VAR bundled
     CONFLICTING_DEPENDENCIES_PREFIX twice POST_EXCLUDE_REGEXES "^(/usr)?/lib(64)?/")
# Before CMake 3.31, one file reached by two spellings of its folder counts as a conflict.
foreach(name IN LISTS twice_FILENAMES)
  list(GET twice_${name} 0 path)
  list(APPEND bundled "${path}")
endforeach()

# MKL picks its kernels for the processor at run time, by name, from its own folder.
foreach(path IN LISTS bundled)
  if(path MATCHES "^(.*)/libmkl_core(\\.so.*)$")
    foreach(kind IN ITEMS def mc* avx* vml_*)
      file(GLOB kernels "${CMAKE_MATCH_1}/libmkl_${kind}${CMAKE_MATCH_2}")
      list(APPEND bundled ${kernels})
    endforeach()
  endif()
endforeach()

if(bundled)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(ABSOLUTE_PATH private_dir BASE_DIRECTORY "${prefix}")
  cmake_path(ABSOLUTE_PATH license_dir BASE_DIRECTORY "${prefix}")
  message(STATUS "Bundling libraries in $ENV{DESTDIR}${private_dir}")
  file(INSTALL ${bundled} DESTINATION "${private_dir}" MESSAGE_NEVER USE_SOURCE_PERMISSIONS FOLLOW_SYMLINK_CHAIN)
  include("${CMAKE_CURRENT_LIST_DIR}/bundle_licenses.cmake")
endif()
