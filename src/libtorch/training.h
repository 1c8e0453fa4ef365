#pragma once

#include <memory>

#include "libtorch/adamw.h"
#include "libtorch/gradient_pass.h"
#include "libtorch/inference.h"
#include "train/backend.h"

namespace verto {

class TorchTraining : public TrainingBackend {
 public:
  TorchTraining(const Architecture& architecture, const Objective& objective, const AdamSettings& adam,
                const Placement& placement, Workers& workers);

  Gradient compute_gradient(const Update& update, std::int64_t step) override;
  void apply_gradient(double scale, double learning_rate, std::int64_t update_number) override;
  [[nodiscard]] const InferenceBackend& inference() const override { return inference_; }
  [[nodiscard]] std::shared_ptr<void> reserve(std::int64_t bytes) const override;
  void write_tensors(const std::function<void(const TrainingTensors<float>&)>& write) override;
  void read_tensors(const std::function<void(const TrainingTensors<const float>&)>& read) const override;

 private:
  int threads_;
  Workers& workers_;
  TensorTable table_;
  FlatTensors tensors_;
  AdamW optimizer_;
  TorchInference inference_;
  std::unique_ptr<GradientPass> pass_;
};

}  // namespace verto
