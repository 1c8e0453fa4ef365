#include "pipeline/config/typing_slips.h"

#include <fmt/format.h>
#include <unicode/uchar.h>

#include <algorithm>

#include "common/text.h"

namespace verto::pipeline {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

template <typename Test>
std::optional<std::int32_t> find_character(std::string_view text, Test test) {
  for (std::size_t position = 0; position < text.size();) {
    const std::int32_t character = next_code_point(text, position);
    if (character >= 0 && test(character)) return character;
  }
  return std::nullopt;
}

bool starts_with_curly_quote(std::string_view text) {
  std::size_t position = 0;
  const std::int32_t first = text.empty() ? 0 : next_code_point(text, position);
  return first > 0x7f && u_hasBinaryProperty(first, UCHAR_QUOTATION_MARK);
}

std::optional<std::string> slip_in_word(std::string_view word) {
  if (starts_with_curly_quote(word))
    return "replace the typographic quotes with straight ones, or remove them";
  const auto foreign = find_character(word, [](std::int32_t character) { return character > 0x7f; });
  if (!foreign) return std::nullopt;
  return fmt::format("type it again: it holds the character U+{:04X}, which is not ASCII", *foreign);
}

std::optional<std::string> slip_in_number(const Option& option, std::string_view value) {
  if (value.find('#') != std::string_view::npos) return "put a space before the # that starts a comment";
  if (value.ends_with(',') || value.ends_with(';')) return fmt::format("remove the last {}", value.back());
  if (value.ends_with('%')) return "write a share as a number from 0 to 1, such as 0.1 for 10%";
  if (value.find_first_not_of("0123456789,.' eE-") != std::string_view::npos) return std::nullopt;
  std::string mended(value);
  if (option.expects.starts_with("a whole number")) {
    const std::size_t last = value.find_last_not_of(decimal_digits);
    if (last == std::string_view::npos || last == 0 || value.size() - last != 4) return std::nullopt;
    std::erase_if(mended, [](char mark) { return std::string_view(",.' ").find(mark) != std::string::npos; });
    return fmt::format("write it without a separator of thousands: {}", mended);
  }
  if (std::ranges::count(value, ',') != 1) return std::nullopt;
  std::ranges::replace(mended, ',', '.');
  return fmt::format("write a decimal point, not a comma: {}", mended);
}

}  // namespace

std::optional<std::string> slip_in_key(std::string_view name) {
  if (auto slip = slip_in_word(name)) return slip;
  if (name.find(':') != std::string_view::npos) return "put a space after the colon";
  if (name.find('=') != std::string_view::npos) return "write key: value, with a colon and a space";
  if (!name.empty() && name.find_first_not_of(decimal_digits) == std::string_view::npos) {
    return "within braces a comma starts a new key: write numbers with a decimal point and no separators";
  }
  return std::nullopt;
}

std::optional<std::string> slip_in_value(const Option& option, std::string_view value) {
  if (auto slip = slip_in_word(value)) return slip;
  if (option.kind == Option::Kind::number) return slip_in_number(option, value);
  if (const auto near = nearest(value, option.choices)) return fmt::format("did you mean {}?", *near);
  return std::nullopt;
}

std::optional<std::string> slip_in_text(std::string_view text, bool is_quoted) {
  if (!is_valid_utf8(text)) return "save the config as UTF-8: this value is in another encoding";
  if (!is_quoted && starts_with_curly_quote(text)) return slip_in_word(text);
  const auto is_escape = [](std::int32_t character) {
    const auto type = u_charType(character);
    return type == U_CONTROL_CHAR || type == U_LINE_SEPARATOR || type == U_PARAGRAPH_SEPARATOR;
  };
  if (!find_character(text, is_escape)) return std::nullopt;
  return "it holds a tab, line break or other control character; within double quotes a backslash makes one, "
         "so write a path with forward slashes";
}

}  // namespace verto::pipeline
