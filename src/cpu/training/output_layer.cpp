#include "cpu/training/output_layer.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "cpu/training/consistency.h"
#include "cpu/training/linear.h"

namespace verto::cpu {

double OutputLayer::run(Matrix states, float weight) {
  if (context_.objective.consistency == 0) return run_tiles(states, 1, weight);
  const Matrix interleaved = interleaved_.resize(states.rows, states.columns);
  interleave_passes(context_.runtime, interleaved, states);
  const double loss = run_tiles(interleaved, 2, weight);
  separate_passes(context_.runtime, states, interleaved);
  return loss;
}

float OutputLayer::to_gradient(Matrix logits, const SmoothedTarget& target, float weight) const {
  const Kernels& kernel = context_.kernel;
  if (logits.rows == 1)
    return kernel.cross_entropy(logits.data, bias_.data(), target, weight, logits.columns);
  thread_local Buffer scratch;
  return kernel.consistent_cross_entropy(logits.data, bias_.data(), target, weight,
                                         static_cast<float>(context_.objective.consistency),
                                         scratch.resize(1, logits.columns).data, logits.columns);
}

double OutputLayer::run_tiles(Matrix states, std::int64_t passes, float weight) {
  const model::Architecture& architecture = context_.architecture;
  const model::TensorTable& table = context_.table;
  bias_.assign(architecture.target_vocab, 0);
  if (table.output_bias) std::copy_n(context_.weight(*table.output_bias).data, bias_.size(), bias_.data());
  for (const TokenId id : architecture.banned_ids) bias_[id] = -std::numeric_limits<float>::infinity();

  const bool samples = !context_.softmax_sample().ids.empty() && context_.trains(table.output);
  if (samples) sampled_.begin(bias_);
  const std::int64_t columns = std::ssize(bias_);

  const auto smoothing = static_cast<float>(context_.objective.label_smoothing);
  const float even_share =
      smoothing /
      static_cast<float>(columns - std::ranges::count(bias_, -std::numeric_limits<float>::infinity()));
  const TokenIds& targets = context_.sentences(Side::target).ids;
  const std::int64_t tokens = states.rows / passes;
  losses_.resize(tokens);
  const Matrix sums = bias_gradients_.resize(context_.runtime.threads(), columns);
  std::fill_n(sums.data, sums.rows * columns, 0.0F);

  logits_.resize(std::min(states.rows, output_tile_tokens), columns);  // the most that any tile can need
  const std::int64_t tiles = (states.rows + output_tile_tokens - 1) / output_tile_tokens;
  TokenIds row_targets;
  for (std::int64_t tile = 0; tile < tiles; ++tile) {
    const std::int64_t first = tokens * tile / tiles;
    const Matrix rows = states.slice(first * passes, ((tokens * (tile + 1) / tiles) - first) * passes);
    const Matrix logits = logits_.resize(rows.rows, columns);
    row_targets.resize(rows.rows);
    for (std::int64_t row = 0; row < rows.rows; ++row) row_targets[row] = targets[first + (row / passes)];
    if (samples) {
      sampled_.forward(logits, rows, row_targets);
    } else {
      apply_weight(context_, table.output, logits, rows);
    }

    context_.runtime.share_out(logits.rows / passes, [&](int thread, std::int64_t token) {
      const SmoothedTarget target{static_cast<std::size_t>(samples ? columns - 1 : targets[first + token]),
                                  1 - smoothing, even_share};
      losses_[first + token] = to_gradient(logits.slice(token * passes, passes), target, weight);
      for (std::int64_t pass = 0; pass < passes && context_.trains(table.output_bias); ++pass)
        context_.kernel.add_scaled(sums.row(thread), logits.row((token * passes) + pass), 1, columns);
    });

    if (samples) {
      sampled_.backward(logits, rows, row_targets);
    } else {
      apply_weight_backward(context_, table.output, rows, Write::replace, logits, rows);
    }
  }
  for (std::int64_t thread = 1; thread < sums.rows; ++thread)
    context_.kernel.add_scaled(sums.data, sums.row(thread), 1, columns);
  if (samples) {
    sampled_.end(sums.data);
  } else if (context_.trains(table.output_bias)) {
    context_.kernel.add_scaled(context_.gradient(*table.output_bias).data, sums.data, 1, columns);
  }
  return std::accumulate(losses_.begin(), losses_.end(), 0.0);
}

}  // namespace verto::cpu
