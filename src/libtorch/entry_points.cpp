// The two symbols that the program looks up after loading this library.

#include <ATen/ops/from_blob.h>

#include "libtorch/inference.h"
#include "libtorch/runtime.h"
#include "libtorch/tensors.h"
#include "libtorch/training.h"

namespace verto {
namespace {

std::unique_ptr<InferenceBackend> open_inference(const Architecture& architecture,
                                                 std::span<const float> weights, const Placement& placement) {
  return in_libtorch(placement.threads, [&] {
    const at::ScalarType type = placement.precision == Precision::bfloat16 ? at::kBFloat16 : at::kFloat;
    const at::Tensor buffer = at::from_blob(const_cast<float*>(weights.data()), {std::ssize(weights)})
                                  .to(torch_device(placement), type, /*non_blocking=*/false, /*copy=*/true);
    return std::make_unique<TorchInference>(architecture, tensor_views(TensorTable(architecture), buffer),
                                            placement.threads);
  });
}

std::unique_ptr<TrainingBackend> open_training(const Architecture& architecture, const Objective& objective,
                                               const AdamSettings& adam, const Placement& placement,
                                               Workers& workers) {
  return in_libtorch(placement.threads, [&] {
    return std::make_unique<TorchTraining>(architecture, objective, adam, placement, workers);
  });
}

}  // namespace

extern "C" const InferenceEntry verto_inference_entry{.choose_device = choose_device, .open = open_inference};
extern "C" const TrainingEntry verto_training_entry{.open = open_training};

}  // namespace verto
