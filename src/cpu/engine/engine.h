#pragma once

#include <memory>

#include "cpu/engine/weights.h"
#include "model/model_folder.h"
#include "search/backend.h"

namespace verto::cpu {

// Inference on the CPU, without LibTorch. Each of `threads` workers has sentences of its own, and all share
// one copy of the weights. No result depends on the batch or on the number of threads.

// Other models are run by LibTorch.
inline bool engine_supports(const model::Architecture& architecture) {
  return model::unsupported_features(
             architecture,
             {"norm_type", "gated", "head_size", "linear_bias", "scale_scores", "learned_positions",
              "relative_buckets", "relative_max_distance", "embedding_norm", "output_scale"})
      .empty();
}

EngineWeights engine_weights_of(model::StoredModel& model, EnginePrecision precision);

// With a shortlist, a step scores only the pieces that it allows, unless a row asks for every token.
std::unique_ptr<search::InferenceBackend> open_engine(
    EngineWeights weights, int threads, std::shared_ptr<const model::Shortlist> shortlist = nullptr);

}  // namespace verto::cpu
