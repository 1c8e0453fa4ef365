#pragma once

#include <cstdint>
#include <vector>
#include "data/batching/batch.h"

namespace verto::data {

struct SoftmaxSampling {
  std::int64_t size = 0;  // pieces in a sample, on average; 0 is off
  std::int64_t vocab = 0;
};

// Frequent pieces are always drawn, and the others with a chance that grows with their frequency.
class SoftmaxSampler {
 public:
  // `counts` is [vocab], from some of the targets. A sample has `size` pieces on average.
  SoftmaxSampler(const std::vector<std::int64_t>& counts, std::int64_t size);

  [[nodiscard]] SoftmaxSample draw(std::uint64_t key) const;

 private:
  std::vector<double> chances_;  // [vocab]
};

}  // namespace verto::data
