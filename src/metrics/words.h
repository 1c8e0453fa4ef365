#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/options.h"

namespace verto::metrics {

// sacreBLEU's tokenizers. Scores are comparable with published ones only if every quirk is kept.
enum class BleuTokenizer { mteval_13a, international, chinese, characters, none };
Choices<BleuTokenizer> bleu_tokenizer_choices();

// Bytes that are not UTF-8 become U+FFFD.
std::u32string code_points(std::string_view text);

// White space as Python knows it: Unicode's, and the separators U+001C to U+001F.
bool separates_words(char32_t character);

std::vector<std::u32string> split_words(std::string_view line, BleuTokenizer tokenizer);

}  // namespace verto::metrics
