#pragma once

#include <cstdint>
#include <optional>

#include "libtorch/inference.h"

namespace verto::libtorch {

// An exponential moving average of the weights, on their device.
class WeightAverage {
 public:
  // `weights` is the flat buffer that is followed. The average starts as zeros.
  WeightAverage(const model::Architecture& architecture, at::Tensor weights, double decay, int threads);

  // After each update. Does nothing if `skip`, a float32 scalar on the device, is 1.
  void follow(std::int64_t update_number, const std::optional<at::Tensor>& skip = {});

  [[nodiscard]] const at::Tensor& values() const { return values_; }
  [[nodiscard]] const search::InferenceBackend& inference() const { return inference_; }

 private:
  double decay_;
  at::Tensor weights_;
  at::Tensor values_;
  TorchInference inference_;
};

}  // namespace verto::libtorch
