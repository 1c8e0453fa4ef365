#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace verto::demo {

// The parts that are not empty, with a space between them.
inline std::string spaced(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!text.empty() && !part.empty()) text += ' ';
    text += part;
  }
  return text;
}

// With a capital and a full stop. No word of the lexicon starts with an umlaut in lower case.
inline std::string as_sentence(std::string text) {
  if (text.front() >= 'a' && text.front() <= 'z') text.front() -= 'a' - 'A';
  return text + '.';
}

}  // namespace verto::demo
