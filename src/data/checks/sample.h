#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "data/formats/text_pair.h"

namespace verto::data {

struct SampledPair {
  std::string source;
  std::string target;
};

// An even sample of a stream of pairs, or all of them while they fit. It depends on nothing but the text
// and order of the pairs given.
class PairSample {
 public:
  PairSample(std::int64_t most_pairs, std::int64_t most_bytes);  // bytes of text, over both sides

  void add(const TextPair& pair);

  [[nodiscard]] std::int64_t seen() const { return seen_; }

  // In the order given. Leaves the sample empty.
  std::vector<SampledPair> take();

 private:
  struct Entry {
    std::uint64_t rank;  // the lowest ranks are the sample
    std::int64_t position;
    SampledPair pair;
  };

  std::int64_t most_pairs_;
  std::int64_t most_bytes_;
  std::int64_t seen_ = 0;
  std::int64_t bytes_ = 0;
  std::uint64_t lowest_rejected_ = std::numeric_limits<std::uint64_t>::max();
  std::vector<Entry> heap_;  // the highest rank on top
};

}  // namespace verto::data
