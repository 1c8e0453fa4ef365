#include "libtorch/gpu/output_layer.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>

#include <algorithm>

#include "libtorch/gpu/consistency.h"
#include "libtorch/tensors.h"

namespace verto::libtorch::gpu {

OutputLayer::OutputLayer(const Transformer& model, const std::vector<at::Tensor>& weights,
                         const std::vector<at::Tensor>& gradients, at::Tensor loss,
                         const model::Objective& objective, std::int64_t tile_logits)
    : model_(model),
      loss_(std::move(loss)),
      smoothing_(objective.label_smoothing),
      consistency_(objective.consistency),
      tile_logits_(tile_logits) {
  const model::TensorTable& table = model.table();
  weight_ = weights[table.output];
  weight_gradient_ = gradients[table.output];
  if (table.output_bias) bias_gradient_ = gradients[*table.output_bias];
  if (const auto update = table.tensors[table.output].new_rows) {
    new_rows_ = weights[*update];
    new_rows_gradient_ = gradients[*update];
  }
}

at::Tensor OutputLayer::differentiate(const at::Tensor& states, const at::Tensor& targets,
                                      const at::Tensor& is_real) const {
  const at::NoGradGuard by_hand;
  const std::int64_t tokens = targets.size(0);
  const Axis passes{"passes", states.size(0) / tokens};
  const Axis width{"width", states.size(1)};
  const auto by_pass = [&](const at::Tensor& rows) {
    return reshaped(rows, {{"rows", rows.size(0)}, width},
                    {passes, {"tokens", rows.size(0) / passes.size}, width});
  };
  // Two passes have twice the rows, and their divergence needs three times the wide arrays.
  const std::int64_t most_logits = passes.size == 1 ? tile_logits_ : tile_logits_ / 6;
  const std::int64_t tile = std::max<std::int64_t>(most_logits / weight_.size(0) / 8, 1) * 8;
  std::vector<at::Tensor> parts;
  for (std::int64_t row = 0; row < tokens; row += tile) {
    const auto for_each_pass = [&](const at::Tensor& values) {
      return values.slice(0, row, row + tile).repeat(passes.size).unsqueeze(1);
    };
    const at::Tensor rows = by_pass(states).slice(1, row, row + tile).flatten(0, 1);
    const at::Tensor counts = for_each_pass(is_real).to(rows.scalar_type()).div(passes.size);
    const at::Tensor gradient = logit_gradient(rows, for_each_pass(targets), counts);
    // Rows are silenced in the narrow matrices, which saves a sweep over the wide one.
    if (weight_gradient_.defined()) weight_gradient_.add_(gradient.t().mm(rows.mul(counts)));
    if (bias_gradient_.defined()) bias_gradient_.add_(gradient.t().mv(counts.squeeze(1)));
    const at::Tensor of_states = gradient.mm(weight_);
    if (new_rows_.defined()) {
      const at::Tensor of_new = gradient.slice(1, -new_rows_.size(0));
      new_rows_gradient_.add_(of_new.t().mm(rows.mul(counts)));
      of_states.addmm_(of_new, new_rows_);
    }
    parts.push_back(by_pass(of_states.mul_(counts)));
  }
  return at::cat(parts, 1).flatten(0, 1);
}

at::Tensor OutputLayer::logit_gradient(const at::Tensor& states, const at::Tensor& targets,
                                       const at::Tensor& counts) const {
  const at::Tensor logits = model_.logits(states);
  at::Tensor gradient = logits.softmax(1);  // sums in float32, and rounds only its results

  // The normalizer is recovered from the likeliest token, whose probability cannot underflow.
  const auto [top, likeliest] = logits.max(1, /*keepdim=*/true);
  const at::Tensor normalizer = top.to(at::kFloat).sub(gradient.gather(1, likeliest).to(at::kFloat).log());
  const at::Tensor log_probability = logits.gather(1, targets).to(at::kFloat).sub(normalizer);  // [rows, 1]
  loss_.sub_(log_probability.mul(counts).sum(at::kDouble));

  const at::Tensor& banned = model_.banned_ids();
  const double spread = smoothing_ / static_cast<double>(logits.size(1) - banned.numel());
  if (spread > 0) gradient.sub_(spread);
  gradient.scatter_(1, targets,
                    log_probability.exp().sub(1 - smoothing_ + spread).to(gradient.scalar_type()));
  if (banned.numel() > 0) gradient.index_fill_(1, banned, 0);
  if (consistency_ > 0) gradient.add_(divergence_gradient(logits, banned), consistency_);
  return gradient;
}

}  // namespace verto::libtorch::gpu
