#pragma once

#include <cstdint>

#include "batching/batch.h"

namespace verto {

// The forward and backward pass over one batch.
class GradientPass {
 public:
  virtual ~GradientPass() = default;

  // Adds `weight` times the gradient of the batch's summed objective to the gradient buffer. Returns the
  // sum of the target tokens' negative log-probabilities.
  virtual double accumulate(const Batch& batch, double weight, std::int64_t step) = 0;
};

}  // namespace verto
