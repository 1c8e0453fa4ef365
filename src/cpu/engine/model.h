#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <optional>
#include "cpu/engine/first_pass.h"
#include "cpu/engine/thread_share.h"
#include "cpu/engine/weights.h"
#include "model/shortlist.h"

namespace verto::cpu {

// All that the engine's workers share. Safe to use from many threads.
class EngineModel {
 public:
  EngineModel(EngineWeights weights, int threads, std::shared_ptr<const model::Shortlist> shortlist);

  [[nodiscard]] const EngineWeights& weights() const { return weights_; }

  [[nodiscard]] ThreadBudget& thread_budget() const { return thread_budget_; }

  // [target vocabulary, in whole panels]. Minus infinity for banned ids.
  [[nodiscard]] const float* output_bias() const { return output_bias_.data(); }

  // Each is null if it is not in use.
  [[nodiscard]] const model::Shortlist* shortlist() const { return shortlist_.get(); }
  [[nodiscard]] const std::byte* output_columns() const {
    return output_columns_.get();
  }  // for ListedProduct
  [[nodiscard]] const FirstPass* first_pass() const { return first_pass_ ? &*first_pass_ : nullptr; }

  // [at least `count`, width]
  [[nodiscard]] std::shared_ptr<const std::vector<float>> positions(std::size_t count) const;

 private:
  EngineWeights weights_;
  std::vector<float> output_bias_;
  std::shared_ptr<const model::Shortlist> shortlist_;
  std::shared_ptr<std::byte> output_columns_;
  std::optional<FirstPass> first_pass_;
  mutable ThreadBudget thread_budget_;
  mutable std::mutex position_mutex_;
  mutable std::shared_ptr<const std::vector<float>> positions_;
};

}  // namespace verto::cpu
