# Builds configs/presets/*.yaml into `target`, so that the program needs no file beside it.
function(verto_embed_presets target)
  file(GLOB presets CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/configs/presets/*.yaml")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
  set(cases "")
  foreach(preset IN LISTS presets)
    cmake_path(GET preset STEM name)
    file(READ "${preset}" text)
    string(APPEND cases "  if (name == \"${name}\") return R\"yaml(${text})yaml\";\n")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/presets.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include "pipeline/config/presets.h"

std::string_view verto::preset_yaml(std::string_view name) {
@cases@  return {};
}
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
