#include "common/language.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <algorithm>

#include <map>
#include "common/letter_case.h"

namespace verto {

namespace {

icu::Locale locale_of(std::string_view code) {
  // Names and codes that ICU does not lead to the language that models list. Those with only Bokmål have it
  // under either code.
  static const std::map<std::string, std::string> aliases{
      {"no", "nb"},    {"nor", "nb"}, {"norwegian", "nb"}, {"bengali", "bn"}, {"tagalog", "fil"},
      {"farsi", "fa"}, {"pbt", "ps"}, {"quy", "qu"},       {"fuv", "ff"}};
  const std::string_view language = code.substr(0, code.find_first_of("_-"));
  const auto alias = aliases.find(lower_case(language));
  return icu::Locale::createCanonical(((alias == aliases.end() ? std::string(language) : alias->second) +
                                       std::string(code.substr(language.size())))
                                          .c_str());
}

std::string_view usual_script(icu::Locale& locale) {
  UErrorCode status = U_ZERO_ERROR;
  locale.addLikelySubtags(status);
  return locale.getScript();
}

// 0 for another language, or for a script other than the one that was asked for.
int closeness(std::string_view wanted, const std::string& code) {
  const std::string spelling = lower_case(wanted, "");
  if (spelling == lower_case(code, "")) return 5;
  icu::Locale theirs = locale_of(code);
  icu::Locale ours =
      locale_of(spelling == lower_case(language_name(code), "") ? theirs.getLanguage() : wanted);
  if (*ours.getLanguage() == '\0' || std::string_view(ours.getLanguage()) != theirs.getLanguage()) return 0;
  const bool names_script = *ours.getScript() != '\0';
  const int by_region = std::string_view(ours.getCountry()) == theirs.getCountry() ? 4
                        : *theirs.getCountry() == '\0'                             ? 3
                                                                                   : 2;
  if (usual_script(ours) == usual_script(theirs)) return by_region;
  return names_script ? 0 : 1;
}

}  // namespace

std::string short_language_code(std::string_view code) {
  return language_name(code).empty() ? std::string(code) : locale_of(code).getLanguage();
}

std::string language_name(std::string_view code) {
  const icu::Locale locale = locale_of(code);
  const std::string_view language = locale.getLanguage();
  icu::UnicodeString shown;
  std::string name;
  locale.getDisplayLanguage(icu::Locale::getEnglish(), shown).toUTF8String(name);
  return language.empty() || language == "mul" || language == "und" || name == language ? "" : name;
}

std::vector<Language> describe_languages(const std::vector<std::string>& codes) {
  std::map<std::string, int> spellings;
  for (const std::string& code : codes) ++spellings[short_language_code(code)];
  std::vector<Language> languages;
  for (const std::string& code : codes) {
    Language& language = languages.emplace_back(code, code, code);
    if (language_name(code).empty()) continue;
    icu::Locale locale = locale_of(code);
    const std::string bare = locale.getLanguage();
    UErrorCode status = U_ZERO_ERROR;
    if (icu::Locale whole = locale; bare == "zh" && spellings[bare] <= 2) {
      locale = icu::Locale(("zh_" + std::string(usual_script(whole))).c_str());
    } else if (spellings[bare] == 1 && codes.size() > 1) {
      locale = icu::Locale(bare.c_str());
    }
    language.tag = locale.toLanguageTag<std::string>(status);
    icu::UnicodeString shown;
    language.name.clear();
    locale.getDisplayName(icu::Locale::getEnglish(), shown).toUTF8String(language.name);
  }
  // Two codes may be spellings of one tag.
  std::map<std::string, int> uses;
  for (Language& language : languages) {
    if (uses[language.tag]++ > 0) language.tag = language.code;
  }
  return languages;
}

std::vector<std::string> matching_languages(std::string_view wanted, const std::vector<std::string>& codes) {
  std::vector<std::string> best;
  int nearest = 1;
  for (const std::string& code : codes) {
    const int near = closeness(wanted, code);
    if (near > nearest) best.clear();
    if (near >= nearest) best.push_back(code);
    nearest = std::max(nearest, near);
  }
  return best;
}

}  // namespace verto
