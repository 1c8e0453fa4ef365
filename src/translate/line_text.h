#pragma once

#include <string>
#include <string_view>

namespace verto {

// Bytes that are not UTF-8 become U+FFFD.
std::string as_valid_utf8(std::string_view text);

// False for nothing but white space, control and formatting characters, and the mark ▁.
bool has_visible_text(std::string_view text);

}  // namespace verto
