#pragma once

#include <vector>

#include "libtorch/cpu/context.h"

namespace verto::cpu {

// Projection, smoothed loss and gradient together, a tile of tokens at a time, so that the logits of a
// whole batch never exist.
class OutputLayer {
 public:
  explicit OutputLayer(Context& context) : context_(context) {}

  // Replaces `states`, [target tokens, width], by their gradient. Returns the summed loss without smoothing.
  double run(Matrix states, float weight);

 private:
  Context& context_;
  Buffer logits_;              // [tile, vocab]
  std::vector<float> bias_;    // [vocab]; minus infinity at banned ids
  std::vector<float> losses_;  // [target tokens]
};

}  // namespace verto::cpu
