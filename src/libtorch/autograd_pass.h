#pragma once

#include "libtorch/transformer.h"

namespace verto::libtorch {

// The general training pass on the CPU: automatic differentiation of Transformer, in float32, under the same
// hashed dropout as the hand-written pass. It trains whatever that one does not support, and tests hold the
// faster passes to it.
class AutogradPass {
 public:
  // `weights` and `gradients` are flat buffers, laid out as the tuned TensorTable says.
  AutogradPass(const model::Architecture& architecture, const model::Objective& objective,
               const at::Tensor& weights, const at::Tensor& gradients, const model::Tuning& tuning = {});

  // As cpu::Pass::accumulate.
  double accumulate(const data::Batch& batch, double weight, std::int64_t step);
  // The same with the caller's dropout: one for each pass of the batch, so two with a consistency loss.
  double accumulate(const data::Batch& batch, double weight, const std::vector<Dropout>& passes);

 private:
  // `states` is [passes, tokens, width]. Returns the loss without smoothing.
  [[nodiscard]] double differentiate_loss(const at::Tensor& states, const at::Tensor& targets,
                                          double weight) const;

  model::Objective objective_;
  Transformer model_;
};

}  // namespace verto::libtorch
