#include "unit/libtorch/autograd_pass.h"

#include "libtorch/tensors.h"

namespace verto {
namespace {

// Leaves that view the flat weights, and whose gradients accumulate straight into the flat gradients.
std::vector<at::Tensor> differentiable_views(const TensorTable& table, const at::Tensor& weights,
                                             const at::Tensor& gradients) {
  std::vector<at::Tensor> leaves = tensor_views(table, weights);
  const std::vector<at::Tensor> leaf_gradients = tensor_views(table, gradients);
  for (TensorSlot slot = 0; slot < leaves.size(); ++slot) {
    leaves[slot] = leaves[slot].detach().requires_grad_(true);
    leaves[slot].mutable_grad() = leaf_gradients[slot];
  }
  return leaves;
}

}  // namespace

AutogradPass::AutogradPass(const Architecture& architecture, const Objective& objective,
                           const at::Tensor& weights, const at::Tensor& gradients)
    : objective_(objective),
      model_(architecture, differentiable_views(TensorTable(architecture), weights, gradients)) {}

double AutogradPass::accumulate_with(const Dropout& dropout, const Batch& batch, double weight) {
  const Architecture& architecture = model_.architecture();
  const Sentences target(batch.target, model_.device());
  const at::Tensor states = model_.decode({batch.source, model_.device()}, target, dropout);
  const at::Tensor log_probabilities = model_.log_probabilities(states);  // [tokens, vocab]

  const at::Tensor loss = log_probabilities.gather(1, target.ids.unsqueeze(1)).sum().neg();
  const at::Tensor allowed = architecture.banned_ids.empty()
                                 ? log_probabilities
                                 : log_probabilities.masked_fill(log_probabilities.isneginf(), 0);
  const double smoothing = objective_.label_smoothing;
  const auto choices = static_cast<double>(architecture.target_vocab - std::ssize(architecture.banned_ids));
  loss.mul(1 - smoothing).sub(allowed.sum(), smoothing / choices).mul(weight).backward();
  return loss.item<double>();
}

double AutogradPass::accumulate_twice(const Dropout& first, const Dropout& second, const Batch& batch,
                                      double weight) {
  const auto predict = [&](const Dropout& dropout) {
    const at::Tensor all = model_.log_probabilities(
        model_.decode({batch.source, model_.device()}, {batch.target, model_.device()}, dropout));
    return all.masked_fill(all.isneginf(), -1000);
  };
  const at::Tensor log_p = predict(first);
  const at::Tensor log_q = predict(second);
  const at::Tensor divergences = log_p.exp().mul(log_p.sub(log_q)).add(log_q.exp().mul(log_q.sub(log_p)));
  divergences.sum().mul(weight * objective_.consistency / 2).backward();
  return (accumulate_with(first, batch, weight / 2) + accumulate_with(second, batch, weight / 2)) / 2;
}

}  // namespace verto
