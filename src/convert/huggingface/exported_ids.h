#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model_folder.h"
#include "verto/diagnostic.h"

namespace verto::convert::huggingface {

// A row of an exported embedding.
struct ExportedRow {
  std::optional<std::string> piece;  // unset for a row that only fills the table
  std::optional<TokenId> id;         // the model's id, unset for an added row

  bool operator==(const ExportedRow&) const = default;
};

// A model's ids as MarianTokenizer needs them. The decoder starts from a marker that has a row and also pads,
// and each marker has one id for both languages. The target's ids never move, and the source's only if the
// two tokenizers number their markers differently.
struct ExportedIds {
  explicit ExportedIds(const model::Model& model);

  [[nodiscard]] TokenIds source_rows_of(const TokenIds& ids) const;

  std::vector<ExportedRow> source;
  std::vector<ExportedRow> target;
  TokenId start = 0;
  TokenId end = 0;
  TokenId unknown = 0;
  std::vector<Evidence> obstacles;  // if any, the rest is not to be used
};

}  // namespace verto::convert::huggingface
