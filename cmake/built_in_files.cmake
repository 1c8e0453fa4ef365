# verto_embed(TARGET FUNCTION ROOT PATTERN): builds the text files under ROOT that match PATTERN into TARGET, so that
# the program needs no file beside it. Defines `std::string FUNCTION(std::string_view name)`, which gives a file's
# text by its path within ROOT, or nothing.
function(verto_embed target function root pattern)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/${pattern}")
  set(cases "")
  foreach(name IN LISTS names)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${name}")
    file(READ "${root}/${name}" text)
    string(APPEND cases "  if (name == \"${name}\") return R\"embedded(${text})embedded\";\n")
  endforeach()
  string(REGEX MATCH "^(.*)::(.*)$" function "${function}")
  set(source "${PROJECT_BINARY_DIR}/generated/${CMAKE_MATCH_2}.cpp")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT [[
#include <string>
#include <string_view>

namespace @CMAKE_MATCH_1@ {

std::string @CMAKE_MATCH_2@(std::string_view name) {  // NOLINT(misc-use-internal-linkage,readability-function-size)
@cases@  return {};
}

}  // namespace @CMAKE_MATCH_1@
]])
  target_sources(${target} PRIVATE "${source}")
endfunction()
