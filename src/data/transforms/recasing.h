#pragma once

#include <cstdint>

#include "data/batching/batch.h"
#include "tokenizer/tokenizer.h"

namespace verto::data {

// Shows a share of the sources in small letters, with their targets as they are. The model then copes with
// text that is typed so, and with a heading whose ordinary case was guessed wrong.
struct Recasing {
  double share = 0;
  std::int64_t longest_source = 0;  // of the corpus, in pieces; no source grows past it

  // A function of the seed and the pair's position.
  void apply(const tokenizer::Tokenizer& tokenizer, std::uint64_t seed, DataPosition position,
             TokenIds& source) const;
};

}  // namespace verto::data
