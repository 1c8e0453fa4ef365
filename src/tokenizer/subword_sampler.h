#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/random.h"
#include "tokenizer/tokenizer.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace verto::tokenizer {

// The most that one sampler's lists take.
inline constexpr std::int64_t subword_cache_bytes = 48 << 20;

// Splits encoded text anew, word by word, among the best splits of a unigram tokenizer. SentencePiece's own
// sampler cannot be reseeded, so it only lists them. Stored runs depend on the exact draws. For one thread.
class SubwordSampler {
 public:
  // A split is drawn in proportion to its probability to the power of `smoothing`.
  SubwordSampler(const Tokenizer& tokenizer, double smoothing);
  ~SubwordSampler();

  // The new ids spell the same text. A word stays as it is where its draw would take them past `most`.
  void resample(TokenIds& ids, std::int64_t most, Random& random);

 private:
  struct Piece {
    TokenId id = 0;
    float score = 0;
  };

  // The splits of one word.
  struct Splits {
    struct End {
      std::uint32_t offset = 0;  // into `ids`
      float weight = 0;          // of this split and those before it
    };

    TokenIds ids;
    std::vector<End> ends;
  };

  [[nodiscard]] std::size_t word_end(const TokenIds& ids, std::size_t start) const;
  [[nodiscard]] Splits list_splits(std::span<const TokenId> word) const;
  // Both are valid until the next call.
  const Splits& splits_of(std::span<const TokenId> word);
  std::span<const TokenId> draw(std::span<const TokenId> word, Random& random);

  Tokenizer tokenizer_;
  double smoothing_;
  std::unique_ptr<sentencepiece::SentencePieceProcessor> lister_;
  std::vector<Piece> pieces_;      // by the lister's id
  std::vector<bool> is_listed_;    // by the tokenizer's id: false for bytes, symbols and the unknown piece
  std::vector<bool> starts_word_;  // by the tokenizer's id

  std::unordered_map<std::string, Splits> cache_;  // by the bytes of the word's ids
  std::int64_t cached_bytes_ = 0;
  Splits uncached_;
};

}  // namespace verto::tokenizer
