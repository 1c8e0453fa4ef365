#include "translate/line_text.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cctype>

#include "common/text.h"

namespace verto::translate {
namespace {

constexpr std::size_t absent = std::string_view::npos;

bool is_address(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of("([<\"'"), word.size()));
  const std::size_t at = word.find('@');
  const bool is_mail = at != absent && at > 0 && word.find('.', at + 2) != absent;
  return is_ascii(word) && (is_mail || word.find("://") != absent || word.starts_with("www."));
}

// The length of the %s, {name}, <br>, &amp; or $HOME that the text starts with, or 0.
std::size_t placeholder_length(std::string_view text) {
  constexpr std::size_t longest = 64;
  text = text.substr(0, longest);
  const auto through = [&](char closing) { return text.find(closing) + 1; };  // 0 if it is absent
  switch (text.front()) {
    case '{':
      return through('}');
    case '<':
      return through('>');
    case '&':
      return through(';');
    case '$':
      return std::min(text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", 1), text.size());
    case '%': {
      const std::size_t end =
          text.find_first_not_of("0123456789$.-+#*lhz", text.starts_with("%(") ? through(')') : 1);
      return end != absent && std::isalpha(static_cast<unsigned char>(text[end])) != 0 ? end + 1 : 0;
    }
    default:
      return 0;
  }
}

bool holds_letter(std::string_view word) {
  while (!word.empty()) {
    std::size_t length = placeholder_length(word);
    if (length == 0 && is_letter(next_code_point(word, length))) return true;
    word.remove_prefix(length);
  }
  return false;
}

}  // namespace

std::int32_t first_code_point(std::string_view text) {
  std::size_t position = 0;
  return text.empty() ? -1 : next_code_point(text, position);
}

std::int32_t last_code_point(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && U8_IS_TRAIL(text[--start])) {
  }
  return first_code_point(text.substr(start));
}

bool is_letter(std::int32_t character) {
  return u_isalpha(character) != 0 &&
         (character < 0x80 || (u_hasBinaryProperty(character, UCHAR_EMOJI) == 0 &&
                               u_hasBinaryProperty(character, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) == 0));
}

bool needs_no_space(std::int32_t character) {
  if (u_getIntPropertyValue(character, UCHAR_HANGUL_SYLLABLE_TYPE) != U_HST_NOT_APPLICABLE) return false;
  const std::int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return (width == U_EA_WIDE || width == U_EA_FULLWIDTH) &&
         (u_isalpha(character) != 0 || u_ispunct(character) != 0);
}

bool has_visible_text(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    const std::int32_t character = next_code_point(text, position);
    if (character < 0 || (u_isgraph(character) != 0 && character != U'▁')) return true;
  }
  return false;
}

bool has_words(std::string_view text) {
  while (!text.empty()) {
    const std::string_view word = take_word(text);
    if (holds_letter(word) && !is_address(word)) return true;
  }
  return false;
}

std::string_view take_word(std::string_view& rest) {
  const std::string_view word = rest.substr(0, rest.find(' '));
  rest.remove_prefix(std::min(rest.find_first_not_of(' ', word.size()), rest.size()));
  return word;
}

}  // namespace verto::translate
