#include "cpu/training/context.h"

#include <algorithm>

namespace verto::cpu {

Context::Context(model::Architecture model, const model::Objective& training_objective,
                 std::span<float> weights, std::span<float> gradients, const Multiplier& products,
                 const model::Tuning& tuning)
    : architecture(std::move(model)),
      table(architecture, tuning),
      objective(training_objective),
      multiplier(products),
      weights_(weights),
      gradients_(gradients),
      zeros_(std::max(architecture.width, 2 * architecture.feed_forward)) {}

void Context::begin(const data::Batch& batch, std::int64_t step) {
  batch_ = &batch;
  source_keys_ = model::token_keys(batch, Side::source, objective.seed, step);
  target_keys_ = model::token_keys(batch, Side::target, objective.seed, step);
}

DropoutSite Context::dropout(const model::Site& site) const {
  return {.token_keys = (site.side == Side::source ? source_keys_ : target_keys_).data(),
          .site = site.number(),
          .rate = site.rate(objective)};
}

Matrix Context::view(std::span<float> buffer, model::TensorSlot slot, std::int64_t offset) const {
  const Shape& shape = table.tensors[slot].shape;
  const std::int64_t columns = shape.axes().back().size;
  return {buffer.data() + offset, shape.count() / columns, columns};
}

Matrix Context::cleared_sums(std::int64_t count, std::int64_t size) {
  const Matrix sums = sums_.resize(runtime.threads() * count, size);
  std::fill_n(sums.data, sums.rows * sums.columns, 0.0F);
  return sums;
}

void Context::add_sums(Matrix sums, Slots slots) const {
  for (std::int64_t row = 0; row < sums.rows; ++row) {
    const std::optional<model::TensorSlot> slot = slots.begin()[row % std::ssize(slots)];
    if (trains(slot)) kernel.add_scaled(gradient(*slot).data, sums.row(row), 1, sums.columns);
  }
}

}  // namespace verto::cpu
