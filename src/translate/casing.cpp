#include "translate/casing.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/letter_case.h"
#include "common/text.h"
#include "translate/line_text.h"

namespace verto::translate {
namespace {

// The small letters of `lower`, with a capital at its start and, for `every_part`, after each hyphen.
std::string capitalized(std::string_view lower, bool every_part, const std::string& language) {
  std::string word;
  bool is_due = true;
  for (std::size_t end = 0; end < lower.size();) {
    const std::size_t start = end;
    const std::int32_t character = next_code_point(lower, end);
    const std::string_view bytes = lower.substr(start, end - start);
    const bool is_raised = is_due && is_letter(character);
    word += is_raised ? upper_case(bytes, language) : std::string(bytes);
    is_due = (is_due && !is_raised) || (every_part && character == '-');
  }
  return word;
}

// Lower is more familiar: fewer pieces, and then commoner ones, which have lower ids.
std::pair<std::int64_t, std::int64_t> strangeness(std::string_view word,
                                                  const tokenizer::Tokenizer& tokenizer) {
  const TokenIds ids = tokenizer.encode(word);
  return {std::ssize(ids) + (std::ssize(word) * std::ranges::count(ids, tokenizer.unknown_id())),
          std::reduce(ids.begin(), ids.end(), std::int64_t{0})};
}

}  // namespace

Casing casing_of(std::string_view sentence) {
  std::int64_t capitals = 0;
  std::int64_t other_letters = 0;
  std::int64_t later_words = 0;
  std::int64_t capitalized_words = 0;
  std::int64_t long_small_words = 0;
  for (bool is_first = true; !sentence.empty();) {
    const std::string_view word = take_word(sentence);
    if (!has_words(word)) continue;
    bool is_initial = !std::exchange(is_first, false);
    for (std::size_t position = 0; position < word.size();) {
      const std::int32_t character = next_code_point(word, position);
      if (!is_letter(character) || character == U'ß') continue;  // which many leave as it is among capitals
      const bool is_capital = u_isupper(character) != 0;
      ++(is_capital ? capitals : other_letters);
      if (!std::exchange(is_initial, false)) continue;
      ++later_words;
      capitalized_words += is_capital ? 1 : 0;
      long_small_words += !is_capital && word.size() >= 4 ? 1 : 0;
    }
  }
  if (other_letters == 0 && capitals > 1) return Casing::capitals;
  // A title may leave its articles and prepositions small. With more, it is a sentence full of names.
  return capitalized_words * 2 > later_words && long_small_words < 2 ? Casing::title : Casing::ordinary;
}

std::string in_familiar_case(std::string_view sentence, Casing casing, const tokenizer::Tokenizer& tokenizer,
                             const std::string& language) {
  std::string familiar;
  bool has_strange_word = false;
  bool is_first = true;
  for (std::string_view rest = sentence; !rest.empty();) {
    const std::string_view spaced = rest;
    std::string word(take_word(rest));
    const std::size_t spaces = spaced.size() - rest.size() - word.size();
    if (has_words(word)) {
      const std::string lower = lower_case(word, language);
      std::vector spellings{capitalized(lower, /*every_part=*/false, language),
                            capitalized(lower, /*every_part=*/true, language), word, lower};
      // A first word has its capital wherever that costs no piece.
      const bool counts_only_pieces = std::exchange(is_first, false);
      const auto cost = [&](const std::string& spelling) {
        const auto [pieces, rarity] = strangeness(spelling, tokenizer);
        return std::pair(pieces, counts_only_pieces ? 0 : rarity);
      };
      const std::string best = std::ranges::min(spellings, {}, cost);
      has_strange_word =
          has_strange_word || (!counts_only_pieces && best == lower && cost(best).first < cost(word).first);
      word = best;
    }
    familiar.append(word).append(spaces, ' ');
  }
  // Names and German nouns only look like a title.
  return casing == Casing::capitals || has_strange_word ? familiar : std::string(sentence);
}

std::string in_capitals(std::string_view sentence, const std::string& language) {
  std::string raised;
  while (!sentence.empty()) {
    const std::string_view word = take_word(sentence);
    raised += has_words(word) ? upper_case(word, language) : std::string(word);
    if (!sentence.empty()) raised += ' ';
  }
  return raised;
}

}  // namespace verto::translate
