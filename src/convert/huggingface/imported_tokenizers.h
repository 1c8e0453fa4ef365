#pragma once

#include <map>
#include <optional>
#include <string>

#include "convert/huggingface/piece_names.h"
#include "convert/huggingface/stated_model.h"
#include "model/json_fields.h"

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
  std::vector<model::LanguageMark> marks;
  std::int64_t added_pieces = 0;
  bool marks_end_source = false;  // the end marker is among their ids
};

using RowsByPiece = std::map<std::string, TokenId>;

// A file such as vocab.json.
RowsByPiece read_rows_by_piece(const std::filesystem::path& file);
// What tokenizer.add_tokens added. Releases of Transformers differ in where they keep these.
RowsByPiece read_added_pieces(const Repository& repository, model::JsonFields tokenizer_config);

// Reads the files of a MarianTokenizer. A tokenizer that Verto exported comes back as it was.
ImportedTokenizers import_marian_tokenizers(const Repository& repository, const StatedModel& stated);

}  // namespace verto::convert::huggingface
