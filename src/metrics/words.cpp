#include "metrics/words.h"

#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/text.h"

namespace verto::metrics {
namespace {

using Text = std::u32string;
using CharacterTest = bool (*)(char32_t);

bool is_not_digit(char32_t character) {
  return character < U'0' || character > U'9';
}

bool is_period_or_comma(char32_t character) {
  return character == U'.' || character == U',';
}

bool is_ascii_symbol(char32_t character) {
  return std::u32string_view(U"!\"#$%&()*+/:;<=>?@[\\]^_`{|}~").find(character) != Text::npos;
}

template <std::uint32_t categories>
bool is_in(char32_t character) {
  return (U_GET_GC_MASK(static_cast<UChar32>(character)) & categories) != 0;
}

bool is_set_apart_in_chinese(char32_t character) {
  // sacreBLEU writes its two ranges above U+FFFF with four-digit escapes. They therefore match none of those
  // characters, and the first matches U+2001 to U+2A6D instead: dashes, quotation marks, arrows and more.
  constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{0x2001, 0x2a6d},
                                                                        {0x2e80, 0x2fdf},
                                                                        {0x2ff0, 0x303f},
                                                                        {0x3100, 0x312f},
                                                                        {0x31a0, 0x31ef},
                                                                        {0x3200, 0x4db5},
                                                                        {0x4e00, 0x9fbb},
                                                                        {0xf900, 0xfa2d},
                                                                        {0xfa30, 0xfa6a},
                                                                        {0xfa70, 0xfad9},
                                                                        {0xfe10, 0xfe1f},
                                                                        {0xfe30, 0xfe4f},
                                                                        {0xff00, 0xffef}});
  return std::ranges::any_of(
      ranges, [&](const auto& range) { return range.first <= character && character <= range.second; });
}

Text replace_all(const Text& text, std::u32string_view from, std::u32string_view to) {
  Text result;
  std::size_t start = 0;
  for (std::size_t found = 0; (found = text.find(from, start)) != Text::npos; start = found + from.size()) {
    result.append(text, start, found - start).append(to);
  }
  return result.append(text, start);
}

Text set_apart(const Text& text, CharacterTest matches) {
  Text result;
  for (const char32_t character : text) {
    if (matches(character)) {
      result += {U' ', character, U' '};
    } else {
      result += character;
    }
  }
  return result;
}

enum class Member { first, second };

// Sets one member of each matching pair of neighbours apart. As in a regular expression, pairs do not
// overlap.
Text set_apart_in_pairs(const Text& text, CharacterTest first, CharacterTest second, Member member) {
  Text result;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (index + 1 == text.size() || !first(text[index]) || !second(text[index + 1])) {
      result += text[index];
      continue;
    }
    if (member == Member::first) result += U' ';
    result += {text[index], U' ', text[index + 1]};
    if (member == Member::second) result += U' ';
    ++index;
  }
  return result;
}

Text set_apart_outside_numbers(const Text& text, CharacterTest is_mark, CharacterTest is_not_number) {
  return set_apart_in_pairs(set_apart_in_pairs(text, is_not_number, is_mark, Member::second), is_mark,
                            is_not_number, Member::first);
}

Text space_ascii_punctuation(const Text& text) {
  return set_apart_in_pairs(
      set_apart_outside_numbers(set_apart(text, is_ascii_symbol), is_period_or_comma, is_not_digit),
      [](char32_t character) { return !is_not_digit(character); },
      [](char32_t character) { return character == U'-'; }, Member::second);
}

Text undo_markup(Text text) {
  constexpr auto replacements =
      std::to_array<std::pair<std::u32string_view, std::u32string_view>>({{U"<skipped>", U""},
                                                                          {U"-\n", U""},
                                                                          {U"&quot;", U"\""},
                                                                          {U"&amp;", U"&"},
                                                                          {U"&lt;", U"<"},
                                                                          {U"&gt;", U">"}});
  for (const auto& [from, to] : replacements) text = replace_all(text, from, to);
  return text;
}

Text insert_spaces(Text text, BleuTokenizer tokenizer) {
  switch (tokenizer) {
    case BleuTokenizer::mteval_13a:
      return space_ascii_punctuation(U' ' + undo_markup(std::move(text)) + U' ');
    case BleuTokenizer::international:
      return set_apart(set_apart_outside_numbers(text, is_in<U_GC_P_MASK>, is_in<~U_GC_N_MASK>),
                       is_in<U_GC_S_MASK>);
    case BleuTokenizer::chinese:
      text.erase(text.begin(), std::ranges::find_if_not(text, separates_words));
      return space_ascii_punctuation(set_apart(text, is_set_apart_in_chinese));
    case BleuTokenizer::characters:
      return set_apart(text, [](char32_t) { return true; });
    case BleuTokenizer::none:
      break;
  }
  return text;
}

}  // namespace

Choices<BleuTokenizer> bleu_tokenizer_choices() {
  return {{"13a", BleuTokenizer::mteval_13a},
          {"intl", BleuTokenizer::international},
          {"zh", BleuTokenizer::chinese},
          {"char", BleuTokenizer::characters},
          {"none", BleuTokenizer::none}};
}

std::u32string code_points(std::string_view text) {
  Text result;
  for (std::size_t position = 0; position < text.size();) {
    const std::int32_t code_point = next_code_point(text, position);
    result += code_point < 0 ? U'\ufffd' : static_cast<char32_t>(code_point);
  }
  return result;
}

bool separates_words(char32_t character) {
  return (character >= 0x1c && character <= 0x1f) || u_isUWhiteSpace(static_cast<UChar32>(character)) != 0;
}

std::vector<std::u32string> split_words(std::string_view line, BleuTokenizer tokenizer) {
  Text text = code_points(line);
  while (!text.empty() && separates_words(text.back())) text.pop_back();
  text = insert_spaces(std::move(text), tokenizer);

  std::vector<Text> words;
  for (auto end = text.begin(); end != text.end();) {
    const auto start = std::find_if_not(end, text.end(), separates_words);
    end = std::find_if(start, text.end(), separates_words);
    if (start != end) words.emplace_back(start, end);
  }
  return words;
}

}  // namespace verto::metrics
