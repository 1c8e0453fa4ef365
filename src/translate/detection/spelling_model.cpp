#include "translate/detection/spelling_model.h"

#include <unicode/dtfmtsym.h>
#include <unicode/locid.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include "common/language.h"
#include "common/letter_case.h"
#include "common/text.h"
#include "tokenizer/normalization.h"
#include "translate/detection/common_words.h"

namespace verto::translate {
namespace {

constexpr int letter_bits = 21;
constexpr char32_t word_edge = ' ';

// The last `length` letters of those in `gram`.
std::uint64_t last_letters(std::uint64_t gram, int length) {
  return gram & ((std::uint64_t{1} << (length * letter_bits)) - 1);
}

// Calls `visit(before, letter)` for each letter and for the word's end.
void for_each_letter(const Word& word, const auto& visit) {
  std::uint64_t before = (std::uint64_t{word_edge} << letter_bits) | word_edge;
  for (const char32_t letter : word + word_edge) {
    visit(before, letter);
    before = (before << letter_bits) | letter;
  }
}

std::string names_written_in(const icu::Locale& locale) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::DateFormatSymbols symbols(locale, status);
  // For a language that it has no data on, ICU answers with the machine's.
  if (U_FAILURE(status) != 0 ||
      std::string_view(symbols.getLocale(ULOC_VALID_LOCALE, status).getLanguage()) != locale.getLanguage())
    return {};
  icu::UnicodeString all;
  icu::UnicodeString name;
  // A name that it lacks comes back as the code.
  const auto add = [&](const char* code) {
    if (name != icu::UnicodeString(code)) all.append(name).append(u' ');
  };
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    icu::Locale(*code).getDisplayLanguage(locale, name);
    add(*code);
  }
  for (const char* const* code = icu::Locale::getISOCountries(); *code != nullptr; ++code) {
    icu::Locale("", *code).getDisplayCountry(locale, name);
    add(*code);
  }
  std::int32_t count = 0;
  const icu::UnicodeString* months = symbols.getMonths(count);
  for (const icu::UnicodeString& month : std::span(months, count)) all.append(month).append(u' ');
  std::string text;
  return all.toUTF8String(text);
}

}  // namespace

std::vector<Word> letter_runs(std::string_view text) {
  const std::string plain = lower_case(tokenizer::composed(text));
  std::vector<Word> words(1);
  for (std::size_t position = 0; position < plain.size();) {
    const std::int32_t character = next_code_point(plain, position);
    if (character > 0 && (U_GET_GC_MASK(character) & (U_GC_L_MASK | U_GC_M_MASK)) != 0) {
      words.back().push_back(character);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

SpellingModel::SpellingModel(const std::string& language, std::string_view known) {
  const std::string code = short_language_code(language);
  const auto listed = common_words().find(code);
  for (Word& word : letter_runs(std::string(known) + " " +
                                std::string(listed == common_words().end() ? "" : listed->second)))
    common_.insert(std::move(word));
  for (const Word& word : common_) learn(word);
  if (language_name(language).empty()) return;

  icu::Locale locale = icu::Locale::createCanonical(
      (code + language.substr(std::min(language.find_first_of("_-"), language.size()))).c_str());
  const std::vector<Word> names = letter_runs(names_written_in(locale));
  for (const Word& word : std::set(names.begin(), names.end())) learn(word);
  UErrorCode status = U_ZERO_ERROR;
  std::array<UScriptCode, 8> scripts{};
  const std::int32_t count = uscript_getCode(locale.getName(), scripts.data(), scripts.size(), &status);
  if (U_SUCCESS(status) != 0) scripts_.assign(scripts.begin(), scripts.begin() + count);
}

void SpellingModel::learn(const Word& word) {
  for_each_letter(word, [&](std::uint64_t before, char32_t letter) {
    for (int length = 0; length < 3; ++length) {
      const std::uint64_t context = last_letters(before, length);
      const bool is_new = grams_[(context << letter_bits) | letter].seen++ == 0;
      grams_[context].followed += 1;
      grams_[context].followers += is_new ? 1 : 0;
    }
  });
}

double SpellingModel::chance_in_script(char32_t letter) const {
  if (letter == word_edge) return 0.15;
  UErrorCode status = U_ZERO_ERROR;
  const UScriptCode script = uscript_getScript(static_cast<UChar32>(letter), &status);
  const bool is_own = script <= USCRIPT_INHERITED || std::ranges::count(scripts_, script) > 0;
  const double letters_in_script = script == USCRIPT_HAN || script == USCRIPT_HANGUL ? 3000 : 60;
  return (is_own ? 1 : scripts_.empty() ? 0.1 : 1e-3) / letters_in_script;
}

double SpellingModel::log_probability(const Word& word) const {
  const auto counts_of = [&](std::uint64_t gram) {
    const auto found = grams_.find(gram);
    return found == grams_.end() ? Counts() : found->second;
  };
  // Names are unlike running text, so shorter contexts count for more than in plain Witten-Bell smoothing.
  constexpr double doubt = 4;
  constexpr double common_share = 0.35;
  double spelled = std::log(1 - common_share);
  for_each_letter(word, [&](std::uint64_t before, char32_t letter) {
    double chance = chance_in_script(letter);
    for (int length = 0; length < 3; ++length) {
      const std::uint64_t context = last_letters(before, length);
      const Counts known = counts_of(context);
      if (known.followed == 0) break;
      chance = (counts_of((context << letter_bits) | letter).seen + (doubt * known.followers * chance)) /
               (known.followed + (doubt * known.followers));
    }
    spelled += std::log(chance);
  });
  return common_.contains(word)
             ? std::log(std::exp(spelled) + (common_share / static_cast<double>(common_.size())))
             : spelled;
}

}  // namespace verto::translate
