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
  const std::int64_t vocab = architecture.target_vocab;
  bias_.assign(vocab, 0);
  if (table.output_bias) std::copy_n(context_.weight(*table.output_bias).data, vocab, bias_.data());
  for (const TokenId id : architecture.banned_ids) bias_[id] = -std::numeric_limits<float>::infinity();

  const auto smoothing = static_cast<float>(context_.objective.label_smoothing);
  const float even_share = smoothing / static_cast<float>(vocab - std::ssize(architecture.banned_ids));
  const TokenIds& targets = context_.sentences(Side::target).ids;
  const std::int64_t tokens = states.rows / passes;
  losses_.resize(tokens);

  logits_.resize(std::min(states.rows, output_tile_tokens), vocab);  // the most that any tile can need
  const std::int64_t tiles = (states.rows + output_tile_tokens - 1) / output_tile_tokens;
  for (std::int64_t tile = 0; tile < tiles; ++tile) {
    const std::int64_t first = tokens * tile / tiles;
    const Matrix rows = states.slice(first * passes, ((tokens * (tile + 1) / tiles) - first) * passes);
    const Matrix logits = logits_.resize(rows.rows, vocab);
    apply_weight(context_, table.output, logits, rows);

    const auto differentiate = [&](std::int64_t token) {
      const SmoothedTarget target{static_cast<std::size_t>(targets[first + token]), 1 - smoothing,
                                  even_share};
      losses_[first + token] = to_gradient(logits.slice(token * passes, passes), target, weight);
    };
    if (context_.trains(table.output_bias)) {
      context_.sum_over_rows(logits.rows / passes, vocab, {table.output_bias},
                             [&](std::int64_t token, Matrix sums) {
                               differentiate(token);
                               for (std::int64_t row = token * passes; row < (token + 1) * passes; ++row)
                                 context_.kernel.add_scaled(sums.data, logits.row(row), 1, vocab);
                             });
    } else {
      context_.runtime.for_rows(logits.rows / passes, differentiate);
    }

    apply_weight_backward(context_, table.output, rows, Write::replace, logits, rows);
  }
  return std::accumulate(losses_.begin(), losses_.end(), 0.0);
}

}  // namespace verto::cpu
