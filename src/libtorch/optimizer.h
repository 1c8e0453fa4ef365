#pragma once

#include <ATen/core/Tensor.h>

#include <array>
#include <optional>
#include <vector>

#include "libtorch/muon.h"
#include "model/tensor_table.h"
#include "training/backend.h"

namespace verto::libtorch {

// On one device. The weights are [TensorTable::buffer_size], and the others [TensorTable::trained_size].
struct FlatTensors {
  at::Tensor weights;
  at::Tensor gradients;
  at::Tensor first_moment;
  at::Tensor second_moment;
};

// AdamW through LibTorch's fused kernel, which sweeps each tensor once, and Muon for the layers' matrices if
// the settings ask for it. Biases and gains are not decayed.
class Optimizer {
 public:
  // `product_type` is that of Muon's matrix products.
  Optimizer(const model::TensorTable& table, const FlatTensors& tensors,
            const training::AdamSettings& settings, at::ScalarType product_type);

  void step(double gradient_scale, double learning_rate, std::int64_t update_number);
  // Decided on the device, by two float32 scalars: does nothing if `skip` is 1, and otherwise divides the
  // gradient by `divisor`.
  void step_unless(const std::optional<at::Tensor>& skip, const std::optional<at::Tensor>& divisor,
                   double learning_rate, std::int64_t update_number);

 private:
  struct Group {
    double weight_decay = 0;
    std::vector<at::Tensor> weights;
    std::vector<at::Tensor> gradients;
    std::vector<at::Tensor> first_moments;
    std::vector<at::Tensor> second_moments;
  };

  training::AdamSettings settings_;
  at::Tensor gradients_;
  Muon muon_;
  std::array<Group, 2> groups_;  // decayed, and not
};

}  // namespace verto::libtorch
