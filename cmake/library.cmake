# libverto: the API of include/verto as one shared library, whose users need no other package.
# The folders named are those that define the API; the linker draws in what they use.
add_library(verto_library SHARED $<TARGET_OBJECTS:verto_common> $<TARGET_OBJECTS:verto_metrics>
                                 $<TARGET_OBJECTS:verto_translate> $<TARGET_OBJECTS:verto_pipeline>
                                 $<TARGET_OBJECTS:verto_convert>)
add_library(verto::verto ALIAS verto_library)
target_link_libraries(verto_library PRIVATE verto_convert)
target_compile_features(verto_library INTERFACE cxx_std_20)
target_include_directories(verto_library INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")

set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
target_link_options(verto_library PRIVATE "LINKER:--version-script=${exports}" LINKER:--no-undefined)
# Each minor release may add fields to the API's structs, so programs must be compiled again for it.
set_target_properties(verto_library PROPERTIES OUTPUT_NAME verto EXPORT_NAME verto LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LINK_DEPENDS "${exports}")
