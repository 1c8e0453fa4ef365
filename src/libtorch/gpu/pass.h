#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "libtorch/gpu/device.h"
#include "libtorch/gpu/fixed_batch.h"
#include "libtorch/gpu/output_layer.h"

namespace verto::libtorch::gpu {

// The forward and backward pass on a GPU. With the GPU's fused attention it has a fixed shape, is recorded
// once and never waits for the device. Without, it runs operator by operator at each batch's own shape.
class Pass {
 public:
  // Flat buffers: `weights` in the working precision and `gradients` in float32. `loss` is one float64.
  Pass(const model::Architecture& architecture, const model::Objective& objective, const at::Tensor& weights,
       const at::Tensor& gradients, const at::Tensor& loss, GpuDevice& gpu, const model::Tuning& tuning = {});

  // Without this, the first batch sets the bounds.
  void expect(const training::BatchBounds& bounds);

  // Queues the work that adds the gradient of the batch's summed objective, and its summed loss. A batch past
  // the bounds is run in pieces. Dropout follows from the seed, the step and each piece's first pair.
  void accumulate(const data::Batch& batch, std::int64_t step);

 private:
  void seed_dropout(const data::Batch& batch, std::int64_t step) const;
  void record();
  void stage(const data::Batch& batch) const;
  void differentiate_staged();
  void differentiate(const Rows& source, const Rows& target, const at::Tensor& is_real,
                     const AttentionFunction& attention);

  model::Objective objective_;
  GpuDevice& gpu_;
  std::vector<at::Tensor> leaves_;     // by slot
  std::vector<at::Tensor> gradients_;  // by slot
  Transformer model_;
  OutputLayer output_;

  std::optional<FixedShape> shape_;
  at::Tensor staged_;  // [shape_.values()], int32: all that the recording reads of a batch
  std::function<void()> replay_;
};

}  // namespace verto::libtorch::gpu
