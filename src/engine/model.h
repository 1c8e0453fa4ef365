#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "engine/weights.h"

namespace verto {

// All that the engine's workers share. Safe to use from many threads.
class EngineModel {
 public:
  explicit EngineModel(EngineWeights weights);

  [[nodiscard]] const EngineWeights& weights() const { return weights_; }

  // [target vocabulary, in whole panels]. Minus infinity for banned ids.
  [[nodiscard]] const float* output_bias() const { return output_bias_.data(); }

  // [at least `count`, width]
  [[nodiscard]] std::shared_ptr<const std::vector<float>> positions(std::size_t count) const;

 private:
  EngineWeights weights_;
  std::vector<float> output_bias_;
  mutable std::mutex position_mutex_;
  mutable std::shared_ptr<const std::vector<float>> positions_;
};

}  // namespace verto
