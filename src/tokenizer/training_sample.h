#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tokenizer/training.h"

namespace verto::tokenizer {

// <unk>, <s>, </s> and the 256 bytes.
inline constexpr std::int64_t reserved_pieces = 259;

// A text as SentencePiece is given it: sorted, bounded, and free of all that would make the library skip a
// line or a character, so that the sizes it can reach are known here.
struct TrainingSample {
  std::vector<std::string> lines;
  std::int64_t characters = 0;  // those that get a piece of their own, ▁ included; others are spelt as bytes
  double corpus_bytes = 0;      // of all the text that the sentences were sampled from

  [[nodiscard]] std::int64_t least_size() const { return reserved_pieces + characters; }
};

TrainingSample make_training_sample(const TokenizerText& text, const TokenizerOptions& options);

// Distinct runs of letters: what the number of pieces that can be learnt grows with.
std::int64_t count_distinct_words(const TrainingSample& training_sample);

}  // namespace verto::tokenizer
