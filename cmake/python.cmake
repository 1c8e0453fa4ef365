# The Python package: the module verto._core, from src/python. When pip drives the build, it also installs the
# program and the LibTorch backend into the package.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The Python package needs Python's headers and nanobind")
  endif()
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/python/*.cpp")
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_core PRIVATE verto_convert)
# Nothing but the module's entry point is exported, so other packages' copies of a library never meet Verto's.
target_link_options(_core PRIVATE LINKER:--exclude-libs=ALL)

if(SKBUILD)
  foreach(target IN ITEMS _core verto verto_libtorch)
    if(TARGET ${target})
      set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
      install(TARGETS ${target} DESTINATION verto)
    endif()
  endforeach()
endif()
