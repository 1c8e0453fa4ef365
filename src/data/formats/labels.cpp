#include "data/formats/labels.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>

#include "common/letter_case.h"

namespace verto::data {
namespace {

constexpr std::size_t longest_label = 80;

constexpr auto source_words = std::to_array<std::string_view>({"source", "src", "original", "input"});
constexpr auto target_words = std::to_array<std::string_view>(
    {"target", "tgt", "trg", "translation", "translated", "output", "reference"});
constexpr auto filler_words =
    std::to_array<std::string_view>({"text", "sentence", "sentences", "segment", "string", "phrase"});

bool is_among(const auto& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

// In lower case, split at punctuation and inside camelCase.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  char last = 0;
  for (const char byte : name) {
    const bool is_gap = std::string_view(" _-.:/()[],").find(byte) != std::string_view::npos;
    if (is_gap || (last >= 'a' && last <= 'z' && byte >= 'A' && byte <= 'Z')) words.emplace_back();
    if (!is_gap) words.back() += byte;
    last = byte;
  }
  std::erase(words, "");
  for (std::string& word : words) word = lower_case(word);
  return words;
}

void add_language_names(const icu::Locale& speaker, std::map<std::string, std::string>& codes) {
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    if (std::string_view(*code).size() != 2) continue;
    icu::UnicodeString name;
    std::string bytes;
    icu::Locale(*code).getDisplayLanguage(speaker, name).toUTF8String(bytes);
    codes.emplace(lower_case(bytes), *code);
  }
}

const std::map<std::string, std::string>& common_language_names() {
  static const std::map<std::string, std::string> names = [] {
    std::map<std::string, std::string> codes;
    for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
      if (std::string_view(*code).size() != 2) continue;
      const icu::Locale language(*code);
      icu::UnicodeString own_name;
      std::string bytes;
      language.getDisplayLanguage(language, own_name).toUTF8String(bytes);
      codes.insert({{*code, *code}, {language.getISO3Language(), *code}, {lower_case(bytes), *code}});
    }
    add_language_names(icu::Locale::getEnglish(), codes);
    return codes;
  }();
  return names;
}

}  // namespace

int language_fit(const Label& a, const Label& b) {
  if (a.language.empty() || a.language != b.language) return 0;
  if (a.subtags == b.subtags) return 2;
  return std::ranges::includes(a.subtags, b.subtags) || std::ranges::includes(b.subtags, a.subtags) ? 1 : 0;
}

LabelReader::LabelReader(const std::vector<std::string>& configured_languages)
    : codes_(common_language_names()) {
  codes_.erase("id");  // far more often a row's number than Indonesian, unless configured
  for (const std::string& tag : configured_languages) {
    const std::string code = read_tag(tag).language;
    if (code.empty()) continue;
    codes_.emplace(code, code);
    if (code.size() == 2) add_language_names(icu::Locale(code.c_str()), codes_);
  }
}

bool LabelReader::add_word(const std::string& word, bool may_be_subtag, Label& label) const {
  const auto code = codes_.find(word);
  if (is_among(source_words, word)) {
    label.role = Role::source;
  } else if (is_among(target_words, word)) {
    label.role = Role::target;
  } else if (is_among(filler_words, word)) {
    return true;
  } else if (label.language.empty() && code != codes_.end()) {
    label.language = code->second;
  } else if (!label.language.empty() && may_be_subtag && word.size() <= 4) {
    label.subtags.insert(word);
  } else {
    return false;
  }
  return true;
}

Label LabelReader::read(std::string_view name) const {
  if (name.size() > longest_label) return {};
  if (const auto code = codes_.find(lower_case(name)); code != codes_.end()) return {code->second};
  const std::string_view before_brackets = name.substr(0, name.find_first_of("(["));
  const std::vector<std::string> words = words_of(before_brackets);
  const bool is_one_token = before_brackets.find(' ') == std::string_view::npos;
  Label label;
  for (const std::string& word : words) {
    if (!add_word(word, is_one_token, label)) return {};
  }
  // A remark, as in "Chinese (Simplified)", need not be understood.
  for (const std::string& word : words_of(name.substr(before_brackets.size()))) {
    if (word != label.language) add_word(word, true, label);
  }
  // A plain "text" is what the other columns translate.
  if (label.says_nothing() && !words.empty()) label.role = Role::source;
  return label;
}

Label LabelReader::read_tag(std::string_view tag) const {
  if (Label known = read(tag); !known.says_nothing()) return known;
  const std::vector<std::string> words = words_of(tag.substr(0, longest_label));
  if (words.empty()) return {};
  const auto code = codes_.find(words[0]);
  return {code == codes_.end() ? words[0] : code->second, {words.begin() + 1, words.end()}};
}

}  // namespace verto::data
