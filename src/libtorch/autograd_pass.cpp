#include "libtorch/autograd_pass.h"

#include <ATen/ops/ones.h>
#include <ATen/ops/stack.h>

#include "cpu/kernels/dropout.h"
#include "cpu/training/output_layer.h"
#include "libtorch/tensors.h"

namespace verto::libtorch {
namespace {

// Leaves that view the flat weights, and whose gradients accumulate straight into the flat gradients.
std::vector<at::Tensor> differentiable_views(const model::TensorTable& table, const at::Tensor& weights,
                                             const at::Tensor& gradients) {
  std::vector<at::Tensor> leaves = tensor_views(table, weights);
  const std::vector<at::Tensor> leaf_gradients = trained_views(table, gradients);
  for (const model::TensorSlot slot : table.slots(/*trained=*/true)) {
    leaves[slot] = leaves[slot].detach().requires_grad_(true);
    leaves[slot].mutable_grad() = leaf_gradients[slot];
  }
  return leaves;
}

// `sizes` is [tokens, columns], or for attention weights [sentences, heads, queries, keys].
at::Tensor dropout_masks(at::IntArrayRef sizes, const model::Site& site, const cpu::DropoutSite& dropout,
                         const data::Batch& batch) {
  at::Tensor masks = at::ones(sizes);
  auto* const values = masks.data_ptr<float>();
  const auto fill = [&](std::int64_t at, std::int64_t token, std::int64_t first_column, std::int64_t count) {
    const cpu::RowMask mask = dropout.of_token(token);
    for (std::int64_t column = 0; column < count; ++column)
      values[at + column] = mask.at(static_cast<std::uint32_t>(first_column + column));
  };
  if (site.kind != model::Site::Kind::attention_weights) {
    for (std::int64_t token = 0; token < sizes[0]; ++token) fill(token * sizes[1], token, 0, sizes[1]);
    return masks;
  }
  const auto& queries = (site.side == Side::source ? batch.source : batch.target).offsets;
  const auto& keys = (site.key_side == Side::source ? batch.source : batch.target).offsets;
  for (std::int64_t grid = 0; grid < sizes[0] * sizes[1]; ++grid) {
    const std::int64_t sentence = grid / sizes[1];
    const std::int64_t key_count = keys[sentence + 1] - keys[sentence];
    for (std::int64_t token = queries[sentence]; token < queries[sentence + 1]; ++token)
      fill(((grid * sizes[2]) + token - queries[sentence]) * sizes[3], token, grid % sizes[1] * key_count,
           key_count);
  }
  return masks;
}

Dropout hashed_dropout(const data::Batch& batch, const model::Objective& objective, std::int64_t step) {
  return [=](const at::Tensor& values, const model::Site& site) {
    if (site.rate(objective) == 0) return values;
    const std::vector<std::uint64_t> keys = model::token_keys(batch, site.side, objective.seed, step);
    return values.mul(
        dropout_masks(values.sizes(), site, {keys.data(), site.number(), site.rate(objective)}, batch));
  };
}

}  // namespace

AutogradPass::AutogradPass(const model::Architecture& architecture, const model::Objective& objective,
                           const at::Tensor& weights, const at::Tensor& gradients,
                           const model::Tuning& tuning)
    : objective_(objective),
      model_(architecture, differentiable_views(model::TensorTable(architecture, tuning), weights, gradients),
             tuning) {}

double AutogradPass::accumulate(const data::Batch& batch, double weight, std::int64_t step) {
  std::vector passes{hashed_dropout(batch, objective_, step)};
  if (objective_.consistency > 0) {
    data::Batch again = batch;
    for (std::int64_t& place : again.places) place = model::second_pass_place(place);
    passes.push_back(hashed_dropout(again, objective_, step));
  }
  return accumulate(batch, weight, passes);
}

double AutogradPass::accumulate(const data::Batch& batch, double weight, const std::vector<Dropout>& passes) {
  const Sentences source(batch.source, model_.device());
  const Sentences target(batch.target, model_.device());
  std::vector<at::Tensor> decoded;
  decoded.reserve(passes.size());
  for (const Dropout& dropout : passes) decoded.push_back(model_.decode(source, target, dropout));
  const at::Tensor states = at::stack(decoded);
  // The output layer is differentiated a tile at a time, so that the logits of a whole batch never exist.
  const at::Tensor detached = states.detach().requires_grad_(true);
  double loss = 0;
  for (std::int64_t first = 0; first < states.size(1); first += cpu::output_tile_tokens / 4) {
    const std::int64_t end = first + (cpu::output_tile_tokens / 4);
    loss += differentiate_loss(detached.slice(1, first, end), target.ids.slice(0, first, end), weight);
  }
  if (states.requires_grad()) states.backward(detached.grad());
  return loss;
}

double AutogradPass::differentiate_loss(const at::Tensor& states, const at::Tensor& targets,
                                        double weight) const {
  const model::Architecture& architecture = model_.architecture();
  const std::int64_t passes = states.size(0);
  // [passes * tokens, vocab]. A banned id adds nothing to any sum below.
  const at::Tensor predicted =
      model_.log_probabilities(states.flatten(0, 1)).index_fill(1, model_.banned_ids(), 0);
  const at::Tensor loss = predicted.gather(1, targets.repeat(passes).unsqueeze(1)).sum().neg().div(passes);
  const double smoothing = objective_.label_smoothing;
  const auto choices = static_cast<double>(architecture.target_vocab - std::ssize(architecture.banned_ids));
  at::Tensor objective = loss.mul(1 - smoothing).sub(predicted.sum().div(passes), smoothing / choices);
  if (passes == 2) {
    const auto halves = predicted.chunk(2);
    const at::Tensor divergences = halves[0].exp().sub(halves[1].exp()).mul(halves[0].sub(halves[1]));
    objective = objective.add(divergences.sum(), objective_.consistency / 2);
  }
  objective.mul(weight).backward();
  return loss.item<double>();
}

}  // namespace verto::libtorch
