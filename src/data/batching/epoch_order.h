#pragma once

#include <cstdint>
#include <vector>

#include "data/batching/permutation.h"
#include "data/shards/pair_store.h"

namespace verto::data {

// The places in each epoch: round(repeat x pairs) for each corpus.
std::int64_t count_places(const CorpusExtent& corpus);
std::int64_t count_places(const std::vector<CorpusExtent>& corpora);

// Which pair stands at each place of one epoch. Stored runs depend on these exact values.
class EpochOrder {
 public:
  EpochOrder(const std::vector<CorpusExtent>& corpora, std::uint64_t seed, std::int64_t epoch);

  // The number in the PairStore. `place` is below count_places(corpora).
  [[nodiscard]] std::int64_t pair_at(std::int64_t place) const;

 private:
  // A corpus's slots are its whole passes, then a window on `rotation` that moves on with each epoch.
  struct Share {
    std::int64_t first_slot = 0;
    std::int64_t first_pair = 0;
    std::int64_t pairs = 0;
    std::int64_t whole_slots = 0;
    std::int64_t window_start = 0;
    Permutation rotation;  // the same in every epoch
  };

  Permutation shuffle_;  // from places to slots
  std::vector<Share> shares_;
};

}  // namespace verto::data
