#pragma once

#include <cstdint>
#include <vector>

#include "data/shards/pair_store.h"

namespace verto::pipeline {

// How many sentences have each length, in pieces.
struct LengthCounts {
  std::vector<std::int64_t> source;  // [longest + 1]
  std::vector<std::int64_t> target;
  std::int64_t pairs = 0;  // that were counted
};

// Counts all of a small corpus, and an even sample of a large one at a cost that does not grow with it.
// Passes over damaged pairs, which training reports when it meets them.
LengthCounts count_lengths(const data::PairStore& store);

}  // namespace verto::pipeline
