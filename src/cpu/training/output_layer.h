#pragma once

#include <vector>

#include "cpu/training/context.h"
#include "cpu/training/sampled_softmax.h"

namespace verto::cpu {

// The tokens whose logits exist at once.
inline constexpr std::int64_t output_tile_tokens = 512;

// Projection, smoothed loss and gradient together, a tile of tokens at a time, so that the logits of a
// whole batch never exist.
class OutputLayer {
 public:
  explicit OutputLayer(Context& context) : context_(context), sampled_(context) {}

  // Replaces `states`, [target tokens, width], by their gradient. Returns the summed loss without smoothing.
  // With a consistency loss, the batch is one that was taken twice.
  double run(Matrix states, float weight);

 private:
  // `states` is [tokens, passes, width].
  double run_tiles(Matrix states, std::int64_t passes, float weight);
  // Replaces one token's logits, [passes, vocab], by their gradient, and returns its loss.
  float to_gradient(Matrix logits, const SmoothedTarget& target, float weight) const;

  Context& context_;
  SampledProjection sampled_;
  Buffer interleaved_;
  Buffer logits_;              // [tile, vocab]
  std::vector<float> bias_;    // [vocab]; minus infinity at banned ids
  std::vector<float> losses_;  // [target tokens]
  Buffer bias_gradients_;      // [threads, columns]
};

}  // namespace verto::cpu
