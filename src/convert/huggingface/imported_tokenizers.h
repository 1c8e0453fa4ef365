#pragma once

#include <optional>
#include <string>

#include "convert/huggingface/piece_names.h"
#include "convert/huggingface/stated_model.h"

namespace verto::convert::huggingface {

// One language's tokenizer, and how its ids relate to the repository's, which are rows of its embeddings.
struct ImportedSide {
  tokenizer::Tokenizer tokenizer;
  TokenIds rows;     // [tokenizer.size()]
  TokenIds unnamed;  // ids that have a row but no piece
  Tags tags;

  // Nothing for a row beyond the last piece, which is dropped.
  [[nodiscard]] std::optional<TokenId> id_of_row(TokenId row) const;
};

struct ImportedTokenizers {
  ImportedSide source;
  ImportedSide target;
  std::string source_language;
  std::string target_language;
};

// Reads the files of a MarianTokenizer. A tokenizer that Verto exported comes back as it was.
ImportedTokenizers import_tokenizers(const Repository& repository, const StatedModel& stated);

}  // namespace verto::convert::huggingface
