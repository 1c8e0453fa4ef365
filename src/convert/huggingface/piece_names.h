#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizer.h"

namespace verto::convert::huggingface {

using Tags = std::map<std::string, TokenId>;

// MarianTokenizer takes a leading ">>name<<" as one piece. That is a tag in Verto.
inline std::optional<std::string> tag_spelt_by(std::string_view piece) {
  if (piece.size() <= 4 || !piece.starts_with(">>") || !piece.ends_with("<<")) return std::nullopt;
  return std::string(piece.substr(2, piece.size() - 4));
}

// What vocab.json calls each id.
inline std::vector<std::string> piece_names(const tokenizer::Tokenizer& tokenizer, const Tags& tags) {
  std::vector<std::string> names(tokenizer.size());
  for (TokenId id = 0; id < tokenizer.size(); ++id) names[id] = tokenizer.piece(id);
  for (const auto& [name, id] : tags) {
    if (id < tokenizer.size()) names[id] = ">>" + name + "<<";
  }
  return names;
}

}  // namespace verto::convert::huggingface
