#pragma once

#include <span>
#include <vector>
#include "cpu/training/context.h"

namespace verto::cpu {

// The output projection onto a batch's sample of the vocabulary. Logits have a column for each piece of the
// sample, and a last one for the token's own target, so that no token depends on its neighbours.
class SampledProjection {
 public:
  explicit SampledProjection(Context& context) : context_(context) {}

  // Turns `bias`, [vocab], into that of the columns. It makes up for each piece's chance of being drawn.
  void begin(std::vector<float>& bias);
  // `targets` has one for each row.
  void forward(Matrix logits, Matrix states, std::span<const TokenId> targets) const;
  // Replaces `states` by their gradient.
  void backward(Matrix logit_gradients, Matrix states, std::span<const TokenId> targets) const;
  // `bias_gradient` is that of the columns.
  void end(const float* bias_gradient) const;

 private:
  Context& context_;
  Buffer weight_;                  // [sample, width]
  Buffer gradient_;                // [sample, width]
  std::vector<float> whole_bias_;  // [vocab]
};

}  // namespace verto::cpu
