#pragma once

#include "libtorch/transformer.h"

namespace verto {

// The plain pass, by automatic differentiation of Transformer, to which the faster passes are held.
class AutogradPass {
 public:
  // `weights` and `gradients` are flat buffers, laid out as the architecture's TensorTable says.
  AutogradPass(const Architecture& architecture, const Objective& objective, const at::Tensor& weights,
               const at::Tensor& gradients);

  // As cpu::Pass::accumulate, with the caller's dropout.
  double accumulate_with(const Dropout& dropout, const Batch& batch, double weight);
  // The same with the consistency loss, as it is defined, between passes under these two dropouts.
  double accumulate_twice(const Dropout& first, const Dropout& second, const Batch& batch, double weight);

 private:
  Objective objective_;
  Transformer model_;
};

}  // namespace verto
