#pragma once

#include <cstdint>

#include "data/batching/batch.h"
#include "data/batching/forecast.h"

namespace verto::data {

// The first phase of a run, in which pairs are also trained from target to source.
struct BothDirections {
  double epochs = 0;  // its length
  std::int64_t epoch_pairs = 1;

  [[nodiscard]] bool holds_at(DataPosition position) const;

  // Within the phase, epochs go in twos, and each pair is reversed in one of the two. Stored runs depend on
  // which.
  [[nodiscard]] bool reverses(DataPosition position, std::int64_t number, std::uint64_t seed) const;
};

// An epoch of that phase.
EpochTotals with_half_reversed(EpochTotals epoch);

}  // namespace verto::data
