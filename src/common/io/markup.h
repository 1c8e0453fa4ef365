#pragma once

#include <string>
#include <string_view>

namespace verto {

// The text with each of HTML's character references, such as &uuml; or &#38;, written out.
std::string decode_references(std::string_view text);

// The text that an inline code of a translation memory stands for: a space for a break or a tab, a letter, a
// placeholder as it is written, and nothing for formatting. Only a `standalone` code can be a placeholder.
std::string text_of_inline_code(std::string_view code, bool standalone);

}  // namespace verto
