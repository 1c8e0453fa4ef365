#include "cpu/training/context.h"

#include <algorithm>

namespace verto::cpu {

Context::Context(model::Architecture model, const model::Objective& training_objective,
                 std::span<float> weights, std::span<float> gradients, const Multiplier& products)
    : architecture(std::move(model)),
      table(architecture),
      objective(training_objective),
      multiplier(products),
      weights_(weights),
      gradients_(gradients) {}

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

Matrix Context::view(std::span<float> buffer, model::TensorSlot slot) const {
  const model::TensorSpec& spec = table.tensors[slot];
  const std::int64_t columns = spec.shape.axes().back().size;
  return {buffer.data() + spec.offset, spec.shape.count() / columns, columns};
}

Matrix Context::cleared_sums(std::initializer_list<model::TensorSlot> slots) {
  const Matrix sums = sums_.resize(runtime.threads() * std::ssize(slots), gradient(*slots.begin()).columns);
  std::fill_n(sums.data, sums.rows * sums.columns, 0.0F);
  return sums;
}

void Context::add_sums(Matrix sums, std::initializer_list<model::TensorSlot> slots) const {
  for (std::int64_t row = 0; row < sums.rows; ++row) {
    kernel.add_scaled(gradient(slots.begin()[row % std::ssize(slots)]).data, sums.row(row), 1, sums.columns);
  }
}

}  // namespace verto::cpu
