#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace verto {

// Languages are named in many ways: de, deu, de_DE, deu_Latn or German.

// The code that ICU's rules go by, such as "de" for any of those. Other text comes back as it is.
std::string short_language_code(std::string_view code);

// "German"; empty unless the code names one known language.
std::string language_name(std::string_view code);

// Those of `codes` that suit the wanted language best, by its script and then its region. Several mean that
// it is ambiguous.
std::vector<std::string> matching_languages(std::string_view wanted, const std::vector<std::string>& codes);

}  // namespace verto
