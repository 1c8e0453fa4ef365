#include "data/transforms/both_directions.h"

#include <numeric>

#include "common/random.h"

namespace verto::data {

bool BothDirections::holds_at(DataPosition position) const {
  return epochs_done(position, epoch_pairs) < epochs;
}

bool BothDirections::reverses(DataPosition position, std::int64_t number, std::uint64_t seed) const {
  if (!holds_at(position)) return false;
  constexpr std::uint64_t purpose = 0x72657665727365;  // "reverse"
  const auto epoch = static_cast<std::uint64_t>(position.epoch);
  return derive_key({purpose, seed, epoch / 2, static_cast<std::uint64_t>(number)}) % 2 == epoch % 2;
}

EpochTotals with_half_reversed(EpochTotals epoch) {
  epoch.source_tokens = epoch.target_tokens = std::midpoint(epoch.source_tokens, epoch.target_tokens);
  return epoch;
}

}  // namespace verto::data
