#include "pipeline/report/length_counts.h"

#include <algorithm>

#include "common/findings.h"
#include "common/random.h"

namespace verto::pipeline {

LengthCounts count_lengths(const data::PairStore& store) {
  // Neighbours share a page of a shard, so a sample costs one seek a stretch.
  constexpr std::int64_t stretches = 1000;
  constexpr std::int64_t most_counted_whole = 100'000;
  constexpr std::int64_t sampled_in_a_stretch = 20;

  LengthCounts counts;
  const auto counter = [](std::vector<std::int64_t>& lengths, std::size_t length) {
    lengths.resize(std::max(lengths.size(), length + 1));
    ++lengths[length];
  };
  Random random(1);
  data::EncodedPair pair;
  for (std::int64_t stretch = 0; stretch < stretches; ++stretch) {
    std::int64_t first = store.size() * stretch / stretches;
    std::int64_t end = store.size() * (stretch + 1) / stretches;
    if (store.size() > most_counted_whole) {
      first += static_cast<std::int64_t>(random.below(end - first - sampled_in_a_stretch + 1));
      end = first + sampled_in_a_stretch;
    }
    Findings().attempt([&] {
      for (std::int64_t number = first; number < end; ++number) {
        store.read(number, pair);
        counter(counts.source, pair.source.size());
        counter(counts.target, pair.target.size());
        ++counts.pairs;
      }
    });
  }
  return counts;
}

}  // namespace verto::pipeline
