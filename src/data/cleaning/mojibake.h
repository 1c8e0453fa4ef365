#pragma once

#include <string_view>

namespace verto::data {

// Whether text looks like UTF-8 that was read in a code page of Windows, Macintosh or DOS, or has lost
// letters to U+FFFD or a question mark.
bool is_mojibake(std::string_view text);

}  // namespace verto::data
