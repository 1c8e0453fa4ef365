#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "convert/huggingface/family.h"

namespace verto::convert::huggingface {

// The language that a piece such as deu_Latn, de_DE, __de__ or <2de> stands for in this family.
std::optional<std::string> language_of_piece(std::string_view piece, Marking marking);

// A piece for another language, spelt like `sibling`.
std::string piece_for_language(const std::string& language, std::string_view sibling);

// Transformers has these lists in its code, and in none of a model's files. `set` is language_codes in
// tokenizer_config.json.
std::vector<std::string> mbart50_pieces();
std::vector<std::string> m2m_pieces(std::string_view set);

}  // namespace verto::convert::huggingface
