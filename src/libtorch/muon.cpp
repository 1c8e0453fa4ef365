#include "libtorch/muon.h"

#include <ATen/ops/linalg_vector_norm.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/where.h>
#include <algorithm>
#include <cmath>

namespace verto::libtorch {
namespace {

// Fewer than the usual five do, as the first round starts from a tight bound on the singular values.
constexpr int newton_schulz_rounds = 3;

// The Newton-Schulz iteration costs in proportion to the shorter side, so that is cut into blocks.
at::Tensor in_blocks(const at::Tensor& matrix) {
  const bool is_tall = matrix.size(0) > matrix.size(1);
  const std::int64_t side = matrix.size(is_tall ? 1 : 0);
  std::int64_t blocks = 1;
  while (side / blocks > std::clamp<std::int64_t>(side / 2, 64, 128) && side % (2 * blocks) == 0) blocks *= 2;
  return is_tall ? matrix.view({-1, blocks, side / blocks}).transpose(0, 1)
                 : matrix.view({blocks, side / blocks, -1});
}

// Of [blocks, rows, columns].
at::Tensor orthogonalized(at::Tensor x) {
  const bool is_tall = x.size(1) > x.size(2);
  for (int round = 0; round < newton_schulz_rounds; ++round) {
    at::Tensor gram = is_tall ? x.mT().bmm(x) : x.bmm(x.mT());
    at::Tensor scale;
    if (round == 0) {
      // The Gram matrix's norm bounds its largest eigenvalue.
      scale = at::linalg_vector_norm(gram, 2, {1, 2}, /*keepdim=*/true).add(1e-30).reciprocal();
      gram.mul_(scale);
    }
    at::Tensor factor = gram.baddbmm(gram, gram, -4.775, 2.0315);
    factor.diagonal(0, 1, 2).add_(3.4445);
    if (round == 0) factor.mul_(scale.sqrt());
    x = is_tall ? x.bmm(factor) : factor.bmm(x);
  }
  return x;
}

}  // namespace

void Muon::add(const at::Tensor& weight, const at::Tensor& gradient, const at::Tensor& momentum) {
  const Matrix matrix{in_blocks(weight), in_blocks(gradient), in_blocks(momentum)};
  const auto group = std::ranges::find_if(groups_, [&](const std::vector<Matrix>& others) {
    return others.front().weight.sizes() == matrix.weight.sizes();
  });
  (group == groups_.end() ? groups_.emplace_back() : *group).push_back(matrix);
}

void Muon::step_unless(const std::optional<at::Tensor>& skip, const std::optional<at::Tensor>& divisor,
                       double learning_rate) {
  constexpr double beta = 0.95;
  if (groups_.empty()) return;
  at::Tensor rate = at::scalar_tensor(learning_rate, groups_.front().front().weight.options());
  if (skip) rate = rate.where(skip->eq(0), 0);
  for (const std::vector<Matrix>& group : groups_) {
    const at::Tensor& first = group.front().weight;
    const at::Tensor stacked =
        first.new_empty({std::ssize(group) * first.size(0), first.size(1), first.size(2)}, type_);
    std::vector<at::Tensor> parts = stacked.split(first.size(0));
    for (std::size_t index = 0; index < group.size(); ++index) {
      const Matrix& matrix = group[index];
      if (divisor) matrix.gradient.div_(*divisor);
      if (skip) matrix.gradient.copy_(at::where(skip->eq(0), matrix.gradient, matrix.momentum));
      matrix.momentum.lerp_(matrix.gradient, 1 - beta);
      parts[index].copy_(matrix.gradient.lerp_(matrix.momentum, beta));
    }
    parts = orthogonalized(stacked).split(first.size(0));
    // A step then moves each weight about as far as AdamW's would, so that one learning rate serves both.
    const double size = 0.2 * std::sqrt(std::max(first.size(1), first.size(2)));
    for (std::size_t index = 0; index < group.size(); ++index) {
      const Matrix& matrix = group[index];
      matrix.gradient.copy_(parts[index]).add_(matrix.weight, weight_decay_ / size);
      matrix.weight.addcmul_(matrix.gradient, rate, -size);
    }
  }
}

}  // namespace verto::libtorch
