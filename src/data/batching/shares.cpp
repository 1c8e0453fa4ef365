#include "data/batching/shares.h"

#include <algorithm>

namespace verto::data {

Share ShareFinder::find(DataPosition from, std::int64_t room, std::int64_t epoch_pairs,
                        const Measure& measure) {
  forget_before(from);
  Share share{.first_place = from.place};
  // Takes pairs for as long as they fit what would be an update for one worker.
  const auto take_stretch = [&] {
    Load taken;
    for (std::int64_t index = share.update.pairs; index < room; ++index) {
      if (index == std::ssize(known_)) learn_more(epoch_pairs, measure);
      if (!fits_update(taken + known_[index], limits_)) break;
      taken = taken + known_[index];
    }
    share.update = share.update + taken;
    return taken.pairs;
  };
  if (limits_.update_tokens) {
    take_stretch();
    cut_evenly(share);
    return share;
  }
  for (int rank = 0; rank < sharing_.count; ++rank) {
    const std::int64_t pairs = take_stretch();
    if (rank < sharing_.rank) share.first_place += pairs;
    if (rank == sharing_.rank) share.pairs = pairs;
  }
  return share;
}

// A pair goes to the worker in whose equal part of the update's tokens, of both sides, it starts.
void ShareFinder::cut_evenly(Share& share) const {
  const std::int64_t total = share.update.source_tokens + share.update.target_tokens;
  std::int64_t before = 0;
  for (const Load& pair : std::span(known_).first(share.update.pairs)) {
    if (before * sharing_.count >= total * (sharing_.rank + 1)) break;
    ++(before * sharing_.count < total * sharing_.rank ? share.first_place : share.pairs);
    before += pair.source_tokens + pair.target_tokens;
  }
}

void ShareFinder::learn_more(std::int64_t epoch_pairs, const Measure& measure) {
  constexpr std::int64_t pairs_for_each_worker = 256;
  const std::int64_t first = known_from_.place + std::ssize(known_);
  const std::int64_t count = std::min(pairs_for_each_worker * sharing_.count, epoch_pairs - first);
  std::vector<float> lengths(2 * count);  // [count, 2]; a float holds any sentence's length exactly
  for (std::int64_t index = sharing_.rank; index < count; index += sharing_.count) {
    const Load pair = measure(first + index);
    lengths[2 * index] = static_cast<float>(pair.source_tokens);
    lengths[(2 * index) + 1] = static_cast<float>(pair.target_tokens);
  }
  sharing_.sum(lengths);
  for (std::int64_t index = 0; index < count; ++index) {
    known_.push_back({1, static_cast<std::int64_t>(lengths[2 * index]),
                      static_cast<std::int64_t>(lengths[(2 * index) + 1])});
  }
}

void ShareFinder::forget_before(DataPosition position) {
  const std::int64_t passed = position.place - known_from_.place;
  const bool overlaps = position.epoch == known_from_.epoch && passed >= 0 && passed < std::ssize(known_);
  known_.erase(known_.begin(), overlaps ? known_.begin() + passed : known_.end());
  known_from_ = position;
}

}  // namespace verto::data
