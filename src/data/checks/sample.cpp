#include "data/checks/sample.h"

#include <algorithm>

#include "common/random.h"

namespace verto::data {

PairSample::PairSample(std::int64_t most_pairs, std::int64_t most_bytes)
    : most_pairs_(most_pairs), most_bytes_(most_bytes) {}

void PairSample::add(const TextPair& pair) {
  const std::int64_t position = seen_++;
  const std::uint64_t rank = derive_key({static_cast<std::uint64_t>(position)});
  const std::int64_t bytes = std::ssize(pair.source) + std::ssize(pair.target);
  if (rank >= lowest_rejected_ || bytes > most_bytes_) return;
  heap_.push_back({rank, position, {std::string(pair.source), std::string(pair.target)}});
  std::ranges::push_heap(heap_, {}, &Entry::rank);
  bytes_ += bytes;
  while (std::ssize(heap_) > most_pairs_ || bytes_ > most_bytes_) {
    std::ranges::pop_heap(heap_, {}, &Entry::rank);
    const Entry& rejected = heap_.back();
    lowest_rejected_ = rejected.rank;
    bytes_ -= std::ssize(rejected.pair.source) + std::ssize(rejected.pair.target);
    heap_.pop_back();
  }
}

std::vector<SampledPair> PairSample::take() {
  std::ranges::sort(heap_, {}, &Entry::position);
  std::vector<SampledPair> pairs;
  pairs.reserve(heap_.size());
  for (Entry& entry : heap_) pairs.push_back(std::move(entry.pair));
  heap_ = std::vector<Entry>();
  bytes_ = 0;
  return pairs;
}

}  // namespace verto::data
