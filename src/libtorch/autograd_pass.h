#pragma once

#include "libtorch/gradient_pass.h"
#include "libtorch/transformer.h"

namespace verto {

// The pass for any device, by automatic differentiation of Transformer.
class AutogradPass : public GradientPass {
 public:
  // `weights` and `gradients` are flat buffers, laid out as the architecture's TensorTable says.
  AutogradPass(const Architecture& architecture, const Objective& objective, const at::Tensor& weights,
               const at::Tensor& gradients);

  // Draws dropout from the device's own generator, seeded by the step and the batch's first pair.
  double accumulate(const Batch& batch, double weight, std::int64_t step) override;
  double accumulate_with(const Noise& noise, const Batch& batch, double weight);

 private:
  Objective objective_;
  Transformer model_;
};

}  // namespace verto
