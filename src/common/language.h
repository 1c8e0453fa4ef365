#pragma once

#include <string>
#include <string_view>
#include <vector>
#include "verto/languages.h"

namespace verto {

// Languages are named in many ways: de, deu, de_DE, deu_Latn or German.

// The code that ICU's rules go by, such as "de" for any of those. Other text comes back as it is.
std::string short_language_code(std::string_view code);

// "German"; empty unless the code names one known language.
std::string language_name(std::string_view code);

// The languages of one model, with tags as short as tells them apart. Chinese always says its script.
std::vector<Language> describe_languages(const std::vector<std::string>& codes);

}  // namespace verto
