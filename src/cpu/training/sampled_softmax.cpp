#include "cpu/training/sampled_softmax.h"

#include <algorithm>
#include <numeric>

namespace verto::cpu {

void SampledProjection::begin(std::vector<float>& bias) {
  const data::SoftmaxSample& sample = context_.softmax_sample();
  const Matrix whole = context_.weight(context_.table.output);
  const Matrix weight = weight_.resize(std::ssize(sample.ids), whole.columns);
  const Matrix gradient = gradient_.resize(weight.rows, weight.columns);
  whole_bias_.swap(bias);
  bias.assign(weight.rows + 1, 0);
  context_.runtime.for_rows(weight.rows, [&](std::int64_t row) {
    std::copy_n(whole.row(sample.ids[row]), whole.columns, weight.row(row));
    std::fill_n(gradient.row(row), whole.columns, 0.0F);
    bias[row] = whole_bias_[sample.ids[row]] - sample.log_chances[row];
  });
}

void SampledProjection::forward(Matrix logits, Matrix states, std::span<const TokenId> targets) const {
  const TokenIds& ids = context_.softmax_sample().ids;
  const Matrix whole = context_.weight(context_.table.output);
  context_.multiplier.forward(logits.slice_columns(0, std::ssize(ids)), states, weight_.matrix());
  context_.runtime.for_rows(logits.rows, [&](std::int64_t row) {
    const TokenId target = targets[row];
    logits.row(row)[ids.size()] = std::transform_reduce(states.row(row), states.row(row) + states.columns,
                                                        whole.row(target), whole_bias_[target]);
    // The target counts once, even if it was drawn.
    if (const auto drawn = std::ranges::lower_bound(ids, target); drawn != ids.end() && *drawn == target)
      logits.row(row)[drawn - ids.begin()] = -1e30F;
  });
}

void SampledProjection::backward(Matrix logit_gradients, Matrix states,
                                 std::span<const TokenId> targets) const {
  const model::TensorTable& table = context_.table;
  const Matrix sampled = logit_gradients.slice_columns(0, weight_.matrix().rows);
  const auto at_target = [&](std::int64_t row) { return logit_gradients.row(row)[sampled.columns]; };
  const Matrix whole = context_.weight(table.output);
  const Matrix whole_gradient = context_.gradient(table.output);
  float* bias_gradient =
      context_.trains(table.output_bias) ? context_.gradient(*table.output_bias).data : nullptr;
  context_.multiplier.add_weight_gradient(gradient_.matrix(), sampled, states);
  context_.scatter_rows(targets, [&](std::int64_t row) {
    context_.kernel.add_scaled(whole_gradient.row(targets[row]), states.row(row), at_target(row),
                               states.columns);
    if (bias_gradient != nullptr) bias_gradient[targets[row]] += at_target(row);
  });
  context_.multiplier.backward(states, Write::replace, sampled, weight_.matrix());
  context_.runtime.for_rows(states.rows, [&](std::int64_t row) {
    context_.kernel.add_scaled(states.row(row), whole.row(targets[row]), at_target(row), states.columns);
  });
}

void SampledProjection::end(const float* bias_gradient) const {
  const model::TensorTable& table = context_.table;
  const TokenIds& ids = context_.softmax_sample().ids;
  const Matrix whole = context_.gradient(table.output);
  context_.runtime.for_rows(std::ssize(ids), [&](std::int64_t row) {
    context_.kernel.add_scaled(whole.row(ids[row]), gradient_.matrix().row(row), 1, whole.columns);
    if (context_.trains(table.output_bias))
      context_.gradient(*table.output_bias).data[ids[row]] += bias_gradient[row];
  });
}

}  // namespace verto::cpu
