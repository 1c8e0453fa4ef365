#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace verto::translate {

// Negative for empty text.
std::int32_t first_code_point(std::string_view text);
std::int32_t last_code_point(std::string_view text);

bool is_letter(std::int32_t character);  // an emoji that looks like one is not

// Chinese and Japanese letters and punctuation. Korean is as wide, but has spaces.
bool needs_no_space(std::int32_t character);

// False for nothing but white space, control and formatting characters, and the mark ▁.
bool has_visible_text(std::string_view text);

// False for nothing but numbers, signs, emoji, URLs, e-mail addresses, tags and placeholders.
bool has_words(std::string_view text);

// Takes the text up to the next plain space off `rest`, with the spaces after it.
std::string_view take_word(std::string_view& rest);

}  // namespace verto::translate
