#pragma once

#include <memory>

#include "cpu/engine/weights.h"
#include "model/weight_stream.h"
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

// Packs the weights as they come, so that a float32 copy of the whole never exists.
std::unique_ptr<search::InferenceBackend> open_engine(const model::Architecture& architecture,
                                                      const model::WeightStream& weights,
                                                      EnginePrecision precision, int threads);

}  // namespace verto::cpu
