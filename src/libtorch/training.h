#pragma once

#include <memory>

#include "libtorch/adamw.h"
#include "libtorch/inference.h"
#include "libtorch/weight_average.h"
#include "training/backend.h"

namespace verto {

// Training on the CPU. gpu::Training keeps its tensors, and replaces its pass.
class TorchTraining : public TrainingBackend {
 public:
  TorchTraining(const Architecture& architecture, const Objective& objective, const AdamSettings& adam,
                const Placement& placement, Workers& workers);

  Gradient compute_gradient(const Update& update, std::int64_t step) override;
  void apply_gradient(double scale, double learning_rate, std::int64_t update_number) override;
  void freeze(const std::vector<TensorSlot>& slots) override {
    optimizer_.choose_tensors(table_, tensors_, slots);
  }
  [[nodiscard]] const InferenceBackend& inference() const override { return inference_; }
  [[nodiscard]] const InferenceBackend& outcome() const override;
  [[nodiscard]] std::shared_ptr<void> reserve(std::int64_t bytes) const override;
  void write_tensors(const std::function<void(const TrainingTensors<float>&)>& write) override;
  void read_tensors(const std::function<void(const TrainingTensors<const float>&)>& read) const override;

 protected:
  // Everything but the pass.
  TorchTraining(const Architecture& architecture, const AdamSettings& adam, at::Device device, int threads,
                Workers& workers);

  int threads_;
  Workers& workers_;
  TensorTable table_;
  FlatTensors tensors_;
  AdamW optimizer_;
  std::optional<WeightAverage> average_;  // only the first worker, which validates and saves, keeps one

 private:
  TorchInference inference_;
  std::function<double(const Batch&, double weight, std::int64_t step)> accumulate_;  // the pass
};

}  // namespace verto
