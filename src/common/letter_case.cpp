#include "common/letter_case.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

namespace verto {

std::string lower_case(std::string_view text, const std::string& language) {
  std::string lowered;
  icu::UnicodeString::fromUTF8(text)
      .toLower(language.empty() ? icu::Locale::getRoot() : icu::Locale(language.c_str()))
      .toUTF8String(lowered);
  return lowered;
}

std::string upper_case(std::string_view text, const std::string& language) {
  std::string raised;
  icu::UnicodeString::fromUTF8(text)
      .findAndReplace(u"ß", u"ẞ")
      .toUpper(icu::Locale(language.c_str()))
      .toUTF8String(raised);
  return raised;
}

}  // namespace verto
