#include "libtorch/optimizer.h"

#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/scalar_tensor.h>

#include "libtorch/tensors.h"

namespace verto::libtorch {

Optimizer::Optimizer(const model::TensorTable& table, const FlatTensors& tensors,
                     const training::AdamSettings& settings, at::ScalarType product_type)
    : settings_(settings), gradients_(tensors.gradients), muon_(settings.weight_decay, product_type) {
  groups_[0].weight_decay = settings_.weight_decay;
  const auto weights = tensor_views(table, tensors.weights);
  const auto gradients = trained_views(table, tensors.gradients);
  const auto first_moments = trained_views(table, tensors.first_moment);
  const auto second_moments = trained_views(table, tensors.second_moment);
  for (const model::TensorSlot slot : table.slots(/*trained=*/true)) {
    const model::TensorRole role = table.tensors[slot].role;
    if (settings.uses_muon && role == model::TensorRole::matrix) {
      muon_.add(weights[slot], gradients[slot], first_moments[slot]);
      continue;
    }
    Group& group = groups_[role == model::TensorRole::bias || role == model::TensorRole::gain ? 1 : 0];
    group.weights.push_back(weights[slot]);
    group.gradients.push_back(gradients[slot]);
    group.first_moments.push_back(first_moments[slot]);
    group.second_moments.push_back(second_moments[slot]);
  }
}

void Optimizer::step(double gradient_scale, double learning_rate, std::int64_t update_number) {
  std::optional<at::Tensor> divisor;
  if (gradient_scale != 1) divisor = at::scalar_tensor(1 / gradient_scale, gradients_.options());
  step_unless(std::nullopt, divisor, learning_rate, update_number);
}

void Optimizer::step_unless(const std::optional<at::Tensor>& skip, const std::optional<at::Tensor>& divisor,
                            double learning_rate, std::int64_t update_number) {
  muon_.step_unless(skip, divisor, learning_rate);
  const at::Tensor number = at::scalar_tensor(update_number, gradients_.options());
  for (const Group& group : groups_) {
    if (group.weights.empty()) continue;
    const std::vector<at::Tensor> numbers(group.weights.size(), number);
    at::_fused_adamw_(group.weights, group.gradients, group.first_moments, group.second_moments,
                      /*max_exp_avg_sqs=*/{}, numbers, learning_rate, settings_.beta1, settings_.beta2,
                      group.weight_decay, settings_.epsilon, /*amsgrad=*/false, /*maximize=*/false, divisor,
                      skip);
  }
}

}  // namespace verto::libtorch
