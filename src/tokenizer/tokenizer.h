#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/tokens.h"
#include "tokenizer/normalization.h"

namespace sentencepiece {
class ModelProto;
}  // namespace sentencepiece

namespace verto::tokenizer {

// A model with 250,000 pieces takes about 5 MB.
inline constexpr std::int64_t max_tokenizer_bytes = 128 << 20;

// A SentencePiece model, between text and a model's ids. Immutable, cheap to copy and safe to share
// between threads.
class Tokenizer {
 public:
  // `id_table`, if not empty, lists the pieces in the order of a model's ids, apart from SentencePiece's.
  static Tokenizer load(const std::filesystem::path& path, std::vector<std::string> id_table = {});
  static Tokenizer from_bytes(std::string model, const std::string& origin,
                              std::vector<std::string> id_table = {});

  // The same with these control pieces, in place of any that it had, after all of its own. They count in
  // size(), but are no part of its identity or its file: model.json holds them, as tags.
  [[nodiscard]] Tokenizer with_reserved(std::vector<std::string> pieces) const;
  [[nodiscard]] const std::vector<std::string>& reserved() const;

  // Unless it is set, as by a model that stores it, this follows from the spelling of the pieces.
  [[nodiscard]] Normalization normalization() const { return normalization_; }
  [[nodiscard]] Tokenizer with_normalization(Normalization form) const { return {state_, form}; }

  // The ids of a sentence as the user wrote it, which is normalized first.
  [[nodiscard]] TokenIds encode(std::string_view sentence, Side side) const;
  // The ids of text as it stands. No markers are added, and text never becomes a control id.
  [[nodiscard]] TokenIds encode(std::string_view text) const;
  // The characters of the text, as the model normalizes them, that become the unknown id.
  [[nodiscard]] std::string unknown_text(std::string_view text) const;

  // The ids must be below size(). Control ids give no text; nor, as in Transformers, does the unknown id of
  // an imported tokenizer.
  [[nodiscard]] std::string decode(std::span<const TokenId> ids) const;

  // For a line that is this tokenizer's pieces with spaces between, such as "▁He llo": the text that they
  // spell. Nothing for any other line.
  [[nodiscard]] std::optional<std::string> text_of_pieces(std::string_view line) const;

  [[nodiscard]] std::int64_t size() const;  // the number of ids, which is the vocab axis
  [[nodiscard]] std::string_view piece(TokenId id) const;
  [[nodiscard]] std::optional<TokenId> id_of(std::string_view piece) const;

  // A SentencePiece model without an end marker gets one id more; without a start marker, the end serves.
  [[nodiscard]] TokenId start_id() const;
  [[nodiscard]] TokenId end_id() const;
  [[nodiscard]] TokenId unknown_id() const;

  // What a translation must never hold, in rising order: control ids other than the end, pieces that spell
  // a line feed or carriage return, and the unknown id if bytes can spell everything.
  [[nodiscard]] TokenIds forbidden_ids() const;
  // Ids that may add nothing visible, in rising order: a lone ▁, other white space, control characters,
  // control ids (the end included), and bytes that can be part of such a character.
  [[nodiscard]] TokenIds blank_ids() const;

  [[nodiscard]] std::string_view algorithm() const;   // "unigram", "bpe", "word" or "char"
  [[nodiscard]] std::string_view normalizer() const;  // such as "identity" or "nmt_nfkc"
  [[nodiscard]] bool has_byte_fallback() const;

  // A hash of the pieces, scores, normalizer and id table: not of the file.
  [[nodiscard]] const std::string& identity() const;
  [[nodiscard]] const sentencepiece::ModelProto& model() const;
  [[nodiscard]] const std::string& model_bytes() const;
  [[nodiscard]] const std::vector<std::string>& id_table() const;

 private:
  struct State;
  Tokenizer(std::shared_ptr<const State> state, Normalization form)
      : state_(std::move(state)), normalization_(form) {}

  std::shared_ptr<const State> state_;
  Normalization normalization_;
};

struct TokenizerPair {
  Tokenizer source;
  Tokenizer target;

  [[nodiscard]] bool is_joint() const { return source.identity() == target.identity(); }
  // Whether each id is the same piece on both sides, as in OPUS-MT, whose two tokenizers have one id table.
  [[nodiscard]] bool shares_ids() const {
    return is_joint() || (!source.id_table().empty() && source.id_table() == target.id_table());
  }
};

}  // namespace verto::tokenizer
