#include "libtorch/gpu/output_layer.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include <algorithm>

namespace verto::gpu {

OutputLayer::OutputLayer(const Transformer& model, const std::vector<at::Tensor>& weights,
                         const std::vector<at::Tensor>& gradients, at::Tensor loss, double smoothing,
                         std::int64_t tile_logits)
    : model_(model), loss_(std::move(loss)), smoothing_(smoothing), tile_logits_(tile_logits) {
  const TensorTable table(model.architecture());
  weight_ = weights[table.output];
  weight_gradient_ = gradients[table.output];
  if (table.output_bias) bias_gradient_ = gradients[*table.output_bias];
}

at::Tensor OutputLayer::differentiate(const at::Tensor& states, const at::Tensor& targets,
                                      const at::Tensor& is_real) const {
  const at::NoGradGuard by_hand;
  const std::int64_t tile = std::max<std::int64_t>(tile_logits_ / weight_.size(0) / 8, 1) * 8;
  std::vector<at::Tensor> parts;
  for (std::int64_t row = 0; row < states.size(0); row += tile) {
    const at::Tensor rows = states.slice(0, row, row + tile);
    const at::Tensor counts = is_real.slice(0, row, row + tile).unsqueeze(1).to(rows.scalar_type());
    const at::Tensor gradient = logit_gradient(rows, targets.slice(0, row, row + tile).unsqueeze(1), counts);
    // Rows are silenced in the narrow matrices, which saves a sweep over the wide one.
    weight_gradient_.add_(gradient.t().mm(rows.mul(counts)));
    if (bias_gradient_.defined()) bias_gradient_.add_(gradient.t().mv(counts.squeeze(1)));
    parts.push_back(gradient.mm(weight_).mul_(counts));
  }
  return at::cat(parts);
}

at::Tensor OutputLayer::logit_gradient(const at::Tensor& states, const at::Tensor& targets,
                                       const at::Tensor& is_real) const {
  const at::Tensor logits = model_.logits(states);
  at::Tensor gradient = logits.softmax(1);  // sums in float32, and rounds only its results

  // The normalizer is recovered from the likeliest token, whose probability cannot underflow.
  const auto [top, likeliest] = logits.max(1, /*keepdim=*/true);
  const at::Tensor normalizer = top.to(at::kFloat).sub(gradient.gather(1, likeliest).to(at::kFloat).log());
  const at::Tensor log_probability = logits.gather(1, targets).to(at::kFloat).sub(normalizer);  // [rows, 1]
  loss_.sub_(log_probability.mul(is_real).sum(at::kDouble));

  const at::Tensor& banned = model_.banned_ids();
  const double spread = smoothing_ / static_cast<double>(logits.size(1) - banned.numel());
  if (spread > 0) gradient.sub_(spread);
  gradient.scatter_(1, targets,
                    log_probability.exp().sub(1 - smoothing_ + spread).to(gradient.scalar_type()));
  if (banned.numel() > 0) gradient.index_fill_(1, banned, 0);
  return gradient;
}

}  // namespace verto::gpu
