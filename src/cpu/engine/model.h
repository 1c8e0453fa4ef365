#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "cpu/engine/thread_share.h"
#include "cpu/engine/weights.h"

namespace verto::cpu {

// All that the engine's workers share. Safe to use from many threads.
class EngineModel {
 public:
  EngineModel(EngineWeights weights, int threads);

  [[nodiscard]] const EngineWeights& weights() const { return weights_; }

  [[nodiscard]] ThreadBudget& thread_budget() const { return thread_budget_; }

  // [target vocabulary, in whole panels]. Minus infinity for banned ids.
  [[nodiscard]] const float* output_bias() const { return output_bias_.data(); }

  // [at least `count`, width]
  [[nodiscard]] std::shared_ptr<const std::vector<float>> positions(std::size_t count) const;

 private:
  EngineWeights weights_;
  std::vector<float> output_bias_;
  mutable ThreadBudget thread_budget_;
  mutable std::mutex position_mutex_;
  mutable std::shared_ptr<const std::vector<float>> positions_;
};

}  // namespace verto::cpu
