# Builds the YAML files in the subfolders of configs into `target`, so that the program needs no file beside it.
function(verto_embed_configs target)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/configs" "${PROJECT_SOURCE_DIR}/configs/*/*.yaml")
  set(cases "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/${name}")
    file(READ "${PROJECT_SOURCE_DIR}/configs/${name}" text)
    string(APPEND cases "    {\"${name}\", R\"yaml(${text})yaml\"},\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "pipeline/config/built_in.h"

namespace {
constexpr std::string_view built_in_files[][2] = {
@cases@};
}  // namespace

std::string verto::pipeline::built_in_yaml(std::string_view name) {
  for (const auto& [file, text] : built_in_files) {
    if (file == name) return std::string(text);
  }
  return {};
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
