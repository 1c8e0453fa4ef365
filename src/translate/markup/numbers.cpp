#include "translate/markup/numbers.h"

#include <unicode/dcfmtsym.h>
#include <unicode/uchar.h>
#include <algorithm>
#include <set>
#include "common/language.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "translate/line_text.h"
#include "translate/markup/pattern.h"

namespace verto::translate {
namespace {

constexpr std::size_t fewest_digits = 3;

bool is_number_space(std::int32_t character) {
  return character == ' ' || character == 0xA0 || character == 0x202F || character == 0x2009;
}

bool is_separator(std::int32_t character) {
  return character == '.' || character == ',' || character == '\'' || character == U'’' ||
         character == U'٫' || character == U'٬' || is_number_space(character);
}

// A run of digits, of any script.
struct DigitGroup {
  Span span;
  std::string digits;
  std::int32_t separator = 0;  // the one character between this and the last group, if it is one
};

std::vector<DigitGroup> digit_groups(std::string_view text) {
  std::vector<DigitGroup> groups;
  std::int32_t last = 0;
  for (std::size_t end = 0, last_start = 0; end < text.size();) {
    const std::size_t start = end;
    const std::int32_t character = next_code_point(text, end);
    if (character >= '0' && u_isdigit(character) != 0) {
      if (groups.empty() || groups.back().span.end != start) {
        const bool follows = !groups.empty() && groups.back().span.end == last_start && is_separator(last);
        groups.push_back({{start, end}, "", follows ? last : 0});
      }
      groups.back().span.end = end;
      groups.back().digits += static_cast<char>('0' + u_charDigitValue(character));
    }
    last = character;
    last_start = start;
  }
  return groups;
}

// How many groups make the number that they start with. A space joins only thousands.
std::size_t groups_in_number(std::span<const DigitGroup> groups) {
  std::size_t count = 1;
  while (count < groups.size() && groups[count].separator != 0 &&
         (!is_number_space(groups[count].separator) ||
          (groups[count].digits.size() == 3 && groups[count - 1].digits.size() <= 3 &&
           (count == 1 || is_number_space(groups[count - 1].separator)))))
    ++count;
  return count;
}

// As in "Python 3.11" or "section 4.12", but not "EUR 4.12".
bool follows_name(std::string_view before) {
  static const std::set<std::string> labels{"version",   "release", "section", "chapter", "article",
                                            "paragraph", "figure",  "table",   "item",    "point"};
  if (!before.ends_with(' ')) return is_letter(last_code_point(before));
  before.remove_suffix(1);
  const std::string_view word = before.substr(before.rfind(' ') + 1);
  return labels.contains(lower_case(word)) ||
         (u_isupper(first_code_point(word)) != 0 && u_islower(last_code_point(word)) != 0);
}

}  // namespace

NumberRules::NumberRules(const std::string& source_language, const std::string& target_language)
    : source_(separators_of(source_language)), target_(separators_of(target_language)) {
  static const std::set<std::string> regrouping{"ja", "zh", "yue", "ko", "hi", "bn", "mr", "gu",
                                                "ta", "te", "kn",  "ml", "pa", "ur", "ne"};
  regroups_ = regrouping.contains(short_language_code(source_language)) ||
              regrouping.contains(short_language_code(target_language));
}

std::optional<NumberRules::Separators> NumberRules::separators_of(const std::string& language) {
  if (language_name(language).empty()) return std::nullopt;
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale locale = icu::Locale::createCanonical(language.c_str());
  locale.setKeywordValue("numbers", "latn", status);
  const icu::DecimalFormatSymbols symbols(locale, status);
  // For a language that it has no data on, ICU answers with the machine's.
  if (U_FAILURE(status) != 0 ||
      std::string_view(symbols.getLocale(ULOC_VALID_LOCALE, status).getLanguage()) != locale.getLanguage())
    return std::nullopt;
  Separators separators;
  symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol).toUTF8String(separators.decimal);
  symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol).toUTF8String(separators.group);
  return separators;
}

std::vector<Number> NumberRules::numbers_in(std::string_view source) const {
  static const Pattern time(R"([012]?\d\.[0-5]\d ?(?:[ap]\.?m\b|Uhr|h\b|GMT))");
  static const Pattern date(R"([0-3]?\d\.[01]?\d\.\d{4}(?![.,]?\d))");
  std::vector<Number> numbers;
  const std::vector<DigitGroup> all = digit_groups(source);
  for (std::span<const DigitGroup> rest = all; !rest.empty();) {
    std::span<const DigitGroup> groups = rest.first(groups_in_number(rest));
    rest = rest.subspan(groups.size());
    const std::string_view onward = source.substr(groups.front().span.begin);
    if (groups.size() == 2 && time.length_at_start(onward) > 0) continue;
    if (groups.size() == 3 && date.length_at_start(onward) > 0) groups = groups.last(1);

    Number number{{groups.front().span.begin, groups.back().span.end}};
    for (const DigitGroup& group : groups) number.digits += group.digits;
    if (number.digits.size() < fewest_digits) continue;
    number.spelling = number.span.of(source);
    if (source_ && target_) respell(number, source);
    numbers.push_back(std::move(number));
  }
  return numbers;
}

// Leaves a label as it is: anything that is no quantity by the source's rules.
void NumberRules::respell(Number& number, std::string_view source) const {
  const std::vector<DigitGroup> groups = digit_groups(number.spelling);
  if (groups.size() == 2 && groups[1].separator == first_code_point(source_->decimal) &&
      follows_name(source.substr(0, number.span.begin)))
    return;
  std::string spelling = groups.front().digits;
  std::string value = spelling;
  for (const DigitGroup& group : std::span(groups).subspan(1)) {
    const bool is_fraction =
        &group == &groups.back() && group.separator == first_code_point(source_->decimal);
    const bool is_thousand =
        group.digits.size() == 3 && groups.front().digits.size() <= 3 &&
        (is_number_space(group.separator) || group.separator == first_code_point(source_->group));
    if (!is_fraction && !is_thousand) return;
    spelling += (is_fraction ? target_->decimal : target_->group) + group.digits;
    value += (is_fraction ? target_->decimal : "") + group.digits;
  }
  number.spelling = std::move(spelling);
  number.value = std::move(value);
}

std::optional<Span> NumberRules::find(const Number& number, std::string_view translation,
                                      std::span<const Span> taken) {
  const std::vector<DigitGroup> groups = digit_groups(translation);
  std::optional<Span> within_another;
  for (std::size_t first = 0; first < groups.size(); ++first) {
    std::string digits = groups[first].digits;
    std::size_t end = first + 1;
    for (; digits.size() < number.digits.size() && end < groups.size() && groups[end].separator != 0; ++end)
      digits += groups[end].digits;
    const Span span{groups[first].span.begin, groups[end - 1].span.end};
    if (digits != number.digits ||
        std::ranges::any_of(taken, [&](Span other) { return other.overlaps(span); }))
      continue;
    const auto starts_number = [&](std::size_t index) {
      return index == groups.size() || groups[index].separator == 0 ||
             is_number_space(groups[index].separator);
    };
    if (starts_number(first) && starts_number(end)) return span;
    // The year of a date.
    if (digits.size() == 4 && end == first + 1 && first >= 2 && !starts_number(first - 1) && !within_another)
      within_another = span;
  }
  return within_another;
}

bool NumberRules::is_spelt_right(const Number& number, std::string_view found) const {
  if (number.value.empty()) return true;
  std::string value;
  for (const DigitGroup& group : digit_groups(found)) {
    const bool is_thousand =
        group.digits.size() == 3 &&
        (is_number_space(group.separator) || group.separator == first_code_point(target_->group));
    if (group.separator == first_code_point(target_->decimal)) {
      value += target_->decimal;
    } else if (group.separator != 0 && !is_thousand) {
      return false;
    }
    value += group.digits;
  }
  return value == number.value;
}

}  // namespace verto::translate
