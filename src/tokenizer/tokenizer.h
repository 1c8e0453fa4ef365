#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/tokens.h"

namespace verto {

// A SentencePiece model, between text and a model's ids. Immutable, cheap to copy and safe to share
// between threads.
class Tokenizer {
 public:
  // `id_table`, if not empty, lists the pieces in the order of a model's ids, apart from SentencePiece's.
  static Tokenizer load(const std::filesystem::path& path, std::vector<std::string> id_table = {});
  static Tokenizer from_bytes(std::string model, const std::string& origin,
                              std::vector<std::string> id_table = {});

  // No markers are added, and text never becomes a control id.
  [[nodiscard]] TokenIds encode(std::string_view text) const;
  [[nodiscard]] std::string decode(std::span<const TokenId> ids) const;

  [[nodiscard]] std::int64_t size() const;  // the number of ids, which is the vocab axis
  [[nodiscard]] std::string_view piece(TokenId id) const;
  [[nodiscard]] std::optional<TokenId> id_of(std::string_view piece) const;

  // A SentencePiece model without an end marker gets one id more; without a start marker, the end serves.
  [[nodiscard]] TokenId start_id() const;
  [[nodiscard]] TokenId end_id() const;

  // A hash of the pieces, scores, normalizer and id table: not of the file.
  [[nodiscard]] const std::string& identity() const;
  [[nodiscard]] const std::string& model_bytes() const;
  [[nodiscard]] const std::vector<std::string>& id_table() const;

 private:
  struct State;
  explicit Tokenizer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

struct TokenizerPair {
  Tokenizer source;
  Tokenizer target;

  [[nodiscard]] bool is_joint() const { return source.identity() == target.identity(); }
};

}  // namespace verto
