#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "data/batching/budget.h"

namespace verto::data {

// One worker among those that divide each update.
struct Sharing {
  int rank = 0;
  int count = 1;
  std::function<void(std::span<float>)> sum;  // over all the workers, in place
};

// The consecutive places of an update that one worker takes.
struct Share {
  std::int64_t first_place = 0;
  std::int64_t pairs = 0;  // may be none, but not for the first worker
  Load update;             // of all the workers
};

// Finds one worker's shares. They depend on the lengths of all of an update's pairs, so each worker reads a
// part of the coming lengths and gets the rest from the others. All must therefore make the same calls.
//
// With update_tokens, an update has the pairs that one worker would take, cut where the shares' tokens come
// nearest to equal. Without, it is the next batch for each worker in turn.
class ShareFinder {
 public:
  using Measure = std::function<Load(std::int64_t place)>;

  ShareFinder(Sharing sharing, BatchLimits limits) : sharing_(std::move(sharing)), limits_(limits) {}

  // For the update that starts at `from` and takes at most `room` pairs. `measure` serves that epoch.
  Share find(DataPosition from, std::int64_t room, std::int64_t epoch_pairs, const Measure& measure);

 private:
  void learn_more(std::int64_t epoch_pairs, const Measure& measure);
  void forget_before(DataPosition position);
  void cut_evenly(Share& share) const;

  Sharing sharing_;
  BatchLimits limits_;
  DataPosition known_from_;
  std::vector<Load> known_;  // of consecutive places
};

}  // namespace verto::data
