#pragma once

#include <string>
#include <string_view>

#include "tokenizer/tokenizer.h"

namespace verto::translate {

enum class Casing { ordinary, title, capitals };

// Addresses and placeholders do not count.
Casing casing_of(std::string_view sentence);

// A heading with each word in the case that the tokenizer knows best, which is the one that the model saw
// most.
std::string in_familiar_case(std::string_view sentence, Casing casing, const tokenizer::Tokenizer& tokenizer,
                             const std::string& language);

// Addresses and placeholders stay as they are.
std::string in_capitals(std::string_view sentence, const std::string& language);

}  // namespace verto::translate
