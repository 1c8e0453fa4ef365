#pragma once

#include <memory>
#include <span>

#include "cpu/engine/weights.h"
#include "model/model_folder.h"
#include "search/backend.h"

namespace verto::cpu {

// Inference on the CPU, without LibTorch. Each of `threads` workers has sentences of its own, and all share
// one copy of the weights. No result depends on the batch or on the number of threads.

// Other models are run by LibTorch.
inline bool engine_supports(const model::Architecture& architecture) {
  return model::unsupported_features(architecture, {"norm_type", "gated"}).empty();
}

// Packs the weights as it reads them, so that a float32 copy of the whole never exists.
std::unique_ptr<search::InferenceBackend> open_engine(model::StoredModel& model, EnginePrecision precision,
                                                      int threads);

// `weights` are laid out as the architecture's TensorTable says.
std::unique_ptr<search::InferenceBackend> open_engine(const model::Architecture& architecture,
                                                      std::span<const float> weights,
                                                      EnginePrecision precision, int threads);

}  // namespace verto::cpu
