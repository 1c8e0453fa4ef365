# Runs in CPack, between installing and archiving.

file(GLOB_RECURSE index "${CPACK_TEMPORARY_DIRECTORY}/index.txt")
if(index)
  file(STRINGS "${index}" missing REGEX "no text was found")
endif()
if(missing)
  list(JOIN missing "\n" missing)
  message(FATAL_ERROR "A package must carry the licences of its libraries, but\n${missing}\n"
                      "They come from conda's package cache. Remove the environment, so that it is made again.")
endif()

# On another machine, the MPI to use is that machine's, not one at the path of this build's.
file(GLOB_RECURSE mpi_module "${CPACK_TEMPORARY_DIRECTORY}/libverto_mpi.so")
if(mpi_module)
  file(RPATH_SET FILE "${mpi_module}" NEW_RPATH "$ORIGIN")
endif()
