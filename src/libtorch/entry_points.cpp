// The two symbols that the program looks up after loading this library.

#include <ATen/ops/from_blob.h>

#include "libtorch/gpu/training.h"
#include "libtorch/inference.h"
#include "libtorch/runtime.h"
#include "libtorch/tensors.h"
#include "libtorch/training.h"

namespace verto::libtorch {
namespace {

model::Precision usual_precision([[maybe_unused]] at::Device device) {
#ifdef VERTO_WITH_CUDA
  if (device.is_cuda() && gpu::cuda_has_bfloat16()) return model::Precision::bfloat16;
#endif
  return model::Precision::float32;
}

std::unique_ptr<search::InferenceBackend> open_inference(const model::Architecture& architecture,
                                                         std::span<const float> weights,
                                                         const model::Placement& placement) {
  return in_libtorch(placement.threads, [&] {
    const at::Device device = torch_device(placement);
    const model::Precision precision = placement.precision.value_or(usual_precision(device));
    const at::ScalarType type = precision == model::Precision::bfloat16 ? at::kBFloat16 : at::kFloat;
    const at::Tensor buffer = at::from_blob(const_cast<float*>(weights.data()), {std::ssize(weights)})
                                  .to(device, type, /*non_blocking=*/false, /*copy=*/true);
    return std::make_unique<TorchInference>(
        architecture, tensor_views(model::TensorTable(architecture), buffer), placement.threads);
  });
}

std::unique_ptr<training::TrainingBackend> open_training(const model::Architecture& architecture,
                                                         const model::Objective& objective,
                                                         const training::AdamSettings& adam,
                                                         const model::Placement& placement,
                                                         training::Workers& workers,
                                                         const model::Tuning& tuning) {
  return in_libtorch(placement.threads, [&]() -> std::unique_ptr<training::TrainingBackend> {
#ifdef VERTO_WITH_CUDA
    if (torch_device(placement).is_cuda()) {
      return std::make_unique<gpu::Training>(architecture, objective, adam, placement, workers,
                                             gpu::open_cuda_device(workers), tuning);
    }
#endif
    return std::make_unique<TorchTraining>(architecture, objective, adam, placement, workers, tuning);
  });
}

}  // namespace

extern "C" const model::InferenceEntry verto_inference_entry{.choose_device = choose_device,
                                                             .open = open_inference};
extern "C" const training::TrainingEntry verto_training_entry{.open = open_training};

}  // namespace verto::libtorch
