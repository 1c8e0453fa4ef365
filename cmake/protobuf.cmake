# verto_use_proto(TARGET FILE): compiles the messages in FILE into TARGET. The code is generated while configuring, so
# that the linters find its header without a build.
function(verto_use_proto target proto)
  cmake_path(GET proto PARENT_PATH folder)
  cmake_path(GET proto STEM name)
  set(generated "${PROJECT_BINARY_DIR}/generated")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${proto}")
  file(MAKE_DIRECTORY "${generated}/fresh")
  execute_process(COMMAND "${VERTO_PROTOC}" "--proto_path=${folder}" "--cpp_out=${generated}/fresh" "${proto}"
                  COMMAND_ERROR_IS_FATAL ANY)
  foreach(file ${name}.pb.h ${name}.pb.cc)
    file(COPY_FILE "${generated}/fresh/${file}" "${generated}/${file}" ONLY_IF_DIFFERENT)
  endforeach()
  target_sources(${target} PRIVATE "${generated}/${name}.pb.cc")
  set_source_files_properties("${generated}/${name}.pb.cc" PROPERTIES COMPILE_OPTIONS -w)
  target_include_directories(${target} SYSTEM PRIVATE "${generated}")
endfunction()
