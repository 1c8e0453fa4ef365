#pragma once

#include <string>
#include <string_view>

namespace verto {

// Without spaces, tabs and line ends at either end.
inline std::string_view trim_sentence(std::string_view text) {
  const auto is_spacing = [](char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
  };
  while (!text.empty() && is_spacing(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_spacing(text.back())) text.remove_suffix(1);
  return text;
}

// Trims the text, and turns each line break, with the indentation around it, into one space.
void make_one_line(std::string& text);

// The ">>de<<" or "<2de>" that the text starts with, as other toolkits write a tag. Empty if there is none.
std::string_view leading_tag(std::string_view text);

}  // namespace verto
