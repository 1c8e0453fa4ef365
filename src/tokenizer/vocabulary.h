#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/tokens.h"

namespace sentencepiece {
class ModelProto;
}  // namespace sentencepiece

namespace verto::tokenizer {

// With SentencePiece's numbers.
enum class PieceKind { normal = 1, unknown = 2, control = 3, user_defined = 4, unused = 5, byte = 6 };

inline constexpr std::string_view space_mark = "▁";

// A tag's piece is spelt ">>name<<", as in Marian's multilingual models.
inline bool is_tag_piece(std::string_view piece) {
  return piece.size() > 4 && piece.starts_with(">>") && piece.ends_with("<<");
}

// A model's ids, each with its piece. They are SentencePiece's own unless an id table orders them.
class Vocabulary {
 public:
  struct Entry {
    std::string_view piece;
    PieceKind kind = PieceKind::normal;
  };

  // Keeps views into the model and the table. `start` and `end` are SentencePiece's ids, or negative.
  Vocabulary(const sentencepiece::ModelProto& model, int start, int end,
             const std::vector<std::string>& id_table, const std::string& origin);

  // Gives the piece the next id, and keeps the view.
  void add(std::string_view piece, PieceKind kind);

  [[nodiscard]] std::optional<TokenId> id_of(std::string_view piece) const;
  [[nodiscard]] TokenIds forbidden_ids(bool has_byte_fallback) const;
  [[nodiscard]] TokenIds blank_ids() const;

  std::vector<Entry> entries;   // by id
  TokenIds from_sentencepiece;  // the id for each of SentencePiece's: never a control id
  TokenId start_id = 0;
  TokenId end_id = 0;
  TokenId unknown_id = 0;
  bool hides_unknown;  // it is decoded as nothing

 private:
  void add_table(const sentencepiece::ModelProto& model, const std::vector<std::string>& id_table,
                 const std::string& origin);
  [[nodiscard]] std::optional<TokenId> control_id(std::string_view piece) const;

  std::unordered_map<std::string_view, TokenId> ids_;
};

}  // namespace verto::tokenizer
