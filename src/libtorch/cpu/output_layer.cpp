#include "libtorch/cpu/output_layer.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "train/memory_forecast.h"

namespace verto::cpu {

double OutputLayer::run(Matrix states, float weight) {
  const Architecture& architecture = context_.architecture;
  const TensorTable& table = context_.table;
  const std::int64_t vocab = architecture.target_vocab;
  bias_.assign(vocab, 0);
  if (table.output_bias) std::copy_n(context_.weight(*table.output_bias).data, vocab, bias_.data());
  for (const TokenId id : architecture.banned_ids) bias_[id] = -std::numeric_limits<float>::infinity();

  const auto smoothing = static_cast<float>(context_.objective.label_smoothing);
  const float even_share = smoothing / static_cast<float>(vocab - std::ssize(architecture.banned_ids));
  const TokenIds& targets = context_.sentences(Side::target).ids;
  losses_.resize(states.rows);

  logits_.resize(std::min(states.rows, output_tile_tokens), vocab);  // the most that any tile can need
  const std::int64_t tiles = (states.rows + output_tile_tokens - 1) / output_tile_tokens;
  for (std::int64_t tile = 0; tile < tiles; ++tile) {
    const std::int64_t first = states.rows * tile / tiles;
    const Matrix rows = states.slice(first, (states.rows * (tile + 1) / tiles) - first);
    const Matrix logits = logits_.resize(rows.rows, vocab);
    multiply_forward(logits, rows, context_.weight(table.output));

    const auto to_gradient = [&](std::int64_t row) {
      const SmoothedTarget target{static_cast<std::size_t>(targets[first + row]), 1 - smoothing, even_share};
      losses_[first + row] =
          context_.kernel.cross_entropy(logits.row(row), bias_.data(), target, weight, vocab);
    };
    if (table.output_bias) {
      context_.sum_over_rows(logits.rows, {*table.output_bias}, [&](std::int64_t row, Matrix sums) {
        to_gradient(row);
        context_.kernel.add_scaled(sums.data, logits.row(row), 1, vocab);
      });
    } else {
      Context::for_rows(logits.rows, to_gradient);
    }

    add_weight_gradient(context_.gradient(table.output), logits, rows);
    multiply_backward(rows, Write::replace, logits, context_.weight(table.output));
  }
  return std::accumulate(losses_.begin(), losses_.end(), 0.0);
}

}  // namespace verto::cpu
