include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
include(CMakeDependentOption)

# CUDA's libraries load others by name, which no scan of dependencies finds.
cmake_dependent_option(VERTO_BUNDLE_LIBRARIES "Install the libraries that Verto needs and the system lacks" ON
                       "NOT VERTO_WITH_CUDA" OFF)

set(private_dir "${CMAKE_INSTALL_LIBDIR}/verto") # the modules, and the bundled libraries
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/verto")
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
add_custom_target(verto_installable)

# verto_set_run_path(TARGET FOLDER BUILT_PATH RUN_PATH KEEPS_OTHERS)
# The installed file looks in RUN_PATH, which is relative so that an installation can be moved. With
# KEEPS_OTHERS that replaces only BUILT_PATH, and the file also looks where the build found its libraries.
function(verto_set_run_path target folder built_path run_path keeps_others)
  if(NOT IS_ABSOLUTE "${folder}")
    set(folder "\${CMAKE_INSTALL_PREFIX}/${folder}")
  endif()
  set(file "\"\$ENV{DESTDIR}${folder}/$<TARGET_FILE_NAME:${target}>\"")
  if(keeps_others)
    install(CODE "file(RPATH_CHANGE FILE ${file} OLD_RPATH [[${built_path}]] NEW_RPATH [[${run_path}]])")
  else()
    install(CODE "file(RPATH_SET FILE ${file} NEW_RPATH [[${run_path}]])")
  endif()
endfunction()

# install(TARGETS) would pad the built file's run path with an empty entry, and build/verto would then load
# libraries from the working directory.
function(verto_install_binary target folder run_path keeps_others)
  add_dependencies(verto_installable ${target})
  set(built_path ${CMAKE_BUILD_RPATH} "${run_path}") # which makes room for the change
  list(REMOVE_DUPLICATES built_path)
  set_property(TARGET ${target} PROPERTY BUILD_RPATH ${built_path})
  list(JOIN built_path : built_path)
  install(PROGRAMS $<TARGET_FILE:${target}> DESTINATION "${folder}")
  verto_set_run_path(${target} "${folder}" "${built_path}" "${run_path}" ${keeps_others})
endfunction()

set(is_unbundled ON)
if(VERTO_BUNDLE_LIBRARIES)
  set(is_unbundled OFF)
endif()
verto_install_binary(verto "${CMAKE_INSTALL_BINDIR}" "$ORIGIN/${bin_to_lib}/verto" ${is_unbundled})
if(TARGET verto_libtorch)
  verto_install_binary(verto_libtorch "${private_dir}" "$ORIGIN" ${is_unbundled})
endif()
if(TARGET verto_mpi)
  verto_install_binary(verto_mpi "${private_dir}" "$ORIGIN" ON) # MPI is never bundled: it must match mpirun
endif()

add_dependencies(verto_installable verto_library)
set_target_properties(verto_library PROPERTIES INSTALL_RPATH "$ORIGIN/verto" INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS verto_library EXPORT verto INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
verto_set_run_path(verto_library "${CMAKE_INSTALL_LIBDIR}" "$ORIGIN/verto" "$ORIGIN/verto" ${is_unbundled})

install(DIRECTORY include/verto TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs configs examples TYPE DOC PATTERN build EXCLUDE)

install(EXPORT verto NAMESPACE verto:: FILE verto-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(verto-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/install/verto-config.cmake "${PROJECT_BINARY_DIR}/verto-config-version.cmake"
        DESTINATION "${package_dir}")

if(VERTO_BUNDLE_LIBRARIES)
  install(CODE "
    set(program [[$<TARGET_FILE:verto>]])
    set(libraries)
    set(private_dir [[${private_dir}]])
    set(license_dir [[${CMAKE_INSTALL_DOCDIR}/licenses]])")
  if(TARGET verto_libtorch)
    install(CODE "list(APPEND libraries [[$<TARGET_FILE:verto_libtorch>]])")
  endif()
  install(SCRIPT cmake/install/bundle_libraries.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_ARCHIVE_COMPRESSION_LEVEL 1)
  set(CPACK_PACKAGE_CHECKSUM SHA256)
  set(CPACK_PACKAGE_FILE_NAME "verto-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
  if(NOT VERTO_WITH_LIBTORCH)
    string(REPLACE "verto-" "verto-translate-" CPACK_PACKAGE_FILE_NAME "${CPACK_PACKAGE_FILE_NAME}")
  endif()
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/install/finish_package.cmake")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
