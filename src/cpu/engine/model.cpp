#include "cpu/engine/model.h"
#include "model/positions.h"

#include <algorithm>
#include <limits>

namespace verto::cpu {

EngineModel::EngineModel(EngineWeights weights, int threads)
    : weights_(std::move(weights)),
      output_bias_(weights_.architecture().target_vocab + widest_panel),
      thread_budget_{threads} {
  const model::Architecture& architecture = weights_.architecture();
  if (const auto slot = weights_.table().output_bias)
    std::copy_n(weights_.vector(slot), architecture.target_vocab, output_bias_.begin());
  for (const TokenId id : architecture.banned_ids) output_bias_[id] = -std::numeric_limits<float>::infinity();
}

std::shared_ptr<const std::vector<float>> EngineModel::positions(std::size_t count) const {
  const model::Architecture& architecture = weights_.architecture();
  const std::scoped_lock lock(position_mutex_);
  if (!positions_ || positions_->size() < count * architecture.width) {
    positions_ = std::make_shared<const std::vector<float>>(
        model::position_table(architecture, 2 * static_cast<std::int64_t>(count)));
  }
  return positions_;
}

}  // namespace verto::cpu
