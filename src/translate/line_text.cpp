#include "translate/line_text.h"

#include <unicode/uchar.h>

#include "base/text.h"

namespace verto {

std::string as_valid_utf8(std::string_view text) {
  std::string valid;
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    valid += next_code_point(text, position) < 0 ? "\ufffd" : text.substr(start, position - start);
  }
  return valid;
}

bool has_visible_text(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    const std::int32_t character = next_code_point(text, position);
    if (character < 0 || (u_isgraph(character) != 0 && character != U'▁')) return true;
  }
  return false;
}

}  // namespace verto
