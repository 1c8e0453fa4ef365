#include "base/letter_case.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

namespace verto {

std::string lower_case(std::string_view text) {
  std::string lowered;
  icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(lowered);
  return lowered;
}

}  // namespace verto
