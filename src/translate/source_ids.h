#pragma once

#include <string_view>

#include "tokenizer/tokenizer.h"

namespace verto {

// The ids that a model reads for a source sentence, without markers. Tokenizers keep text as it is, so
// no-break spaces and decomposed accents, which look like plain ones, could hide every word from the model.
// They are read as plain spaces and composed letters if that takes fewer pieces.
TokenIds encode_source(const Tokenizer& tokenizer, std::string_view sentence);

}  // namespace verto
