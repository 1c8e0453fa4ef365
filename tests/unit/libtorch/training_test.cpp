#include <gtest/gtest.h>

#include <ATen/TensorOperators.h>
#include <ATen/ops/linalg_svd.h>
#include <ATen/ops/tensor.h>
#include <numeric>

#include "support/small_model.h"
#include "training/backend.h"

namespace verto::testing {
namespace {

std::unique_ptr<TrainingBackend> open_for_training(const AdamSettings& adam = {}) {
  auto backend = libtorch_training().open(odd_architecture(), {}, adam, {Device::cpu}, lone_worker(), {});
  backend->write_tensors([](const TrainingTensors<float>& tensors) {
    std::ranges::copy(random_weights(odd_architecture()), tensors.weights.begin());
  });
  return backend;
}

TEST(TrainingBackend, TheLossWithoutDropoutIsTheForcedScore) {
  const auto backend = open_for_training();
  double expected = 0;
  for (const auto& terms : backend->inference().score(random_sentences(8, 3), random_sentences(8, 4))) {
    expected -= std::accumulate(terms.begin(), terms.end(), 0.0);
  }
  EXPECT_NEAR(backend->compute_gradient(random_update(8, 3), 1).loss, expected, 1e-2);
}

TEST(TrainingBackend, MuonStepsAlongTheGradientsSingularVectorsByNearlyEqualAmounts) {
  constexpr double rate = 0.01;
  const auto backend = open_for_training({.uses_muon = true});
  backend->compute_gradient(random_update(20, 20), 1);
  backend->apply_gradient(1, rate, 1);
  const at::Tensor before = at::tensor(random_weights(odd_architecture()));
  backend->read_tensors([&](const TrainingTensors<const float>& after) {
    const auto tensor_of = [](std::span<const float> values) {
      return at::tensor(at::ArrayRef(values.data(), values.size()));
    };
    for (const TensorSpec& spec : TensorTable(odd_architecture()).tensors) {
      if (spec.role != TensorRole::matrix) continue;
      const auto part = [&](const at::Tensor& all) {
        return all.narrow(0, spec.offset, spec.shape.count()).view(spec.shape.sizes());
      };
      const at::Tensor step = part(before - tensor_of(after.weights)) /
                              (rate * 0.2 * std::sqrt(std::ranges::max(spec.shape.sizes())));
      const auto [left, values, right] =
          at::linalg_svd(part(tensor_of(after.first_moment)), /*full_matrices=*/false);
      const at::Tensor turned = left.t().mm(step).mm(right.t());
      EXPECT_LT((turned - turned.diag().diag()).abs().max().item<float>(), 0.01) << spec.name;
      const at::Tensor amounts = turned.diag().masked_select(values > 0.05 * values[0]);
      EXPECT_GT(amounts.min().item<float>(), 0.6) << spec.name;
      EXPECT_LT(amounts.max().item<float>(), 1.25) << spec.name;
    }
  });
}

TEST(TrainingBackend, TheFirstUpdateFollowsAdamW) {
  constexpr double rate = 0.01;
  constexpr double scale = 0.25;
  const AdamSettings adam{.weight_decay = 0.5};
  const auto backend = open_for_training(adam);
  const Gradient gradient = backend->compute_gradient(random_update(8, 8), 1);
  backend->apply_gradient(scale, rate, 1);

  const std::vector<float> before = random_weights(odd_architecture());
  backend->read_tensors([&](const TrainingTensors<const float>& after) {
    double squares = 0;
    double worst_weight = 0;
    double worst_moment = 0;
    for (const TensorSpec& spec : TensorTable(odd_architecture()).tensors) {
      const bool decays = spec.role == TensorRole::matrix || spec.role == TensorRole::embedding;
      for (std::int64_t at = spec.offset; at < spec.offset + spec.shape.count(); ++at) {
        const double applied = after.first_moment[at] / (1 - adam.beta1);
        const double expected = (before[at] * (1 - (decays ? rate * adam.weight_decay : 0))) -
                                (rate * applied / (std::abs(applied) + adam.epsilon));
        worst_weight = std::max(worst_weight, std::abs(after.weights[at] - expected));
        worst_moment = std::max(worst_moment,
                                std::abs(after.second_moment[at] - ((1 - adam.beta2) * applied * applied)));
        squares += applied * applied;
      }
    }
    EXPECT_NEAR(std::sqrt(squares), scale * gradient.norm, 1e-4);
    EXPECT_LT(worst_weight, 1e-6);
    EXPECT_LT(worst_moment, 1e-9);
  });
}

TEST(TrainingBackend, ALackOfMemoryIsBadAlloc) {
  EXPECT_THROW(static_cast<void>(open_for_training()->reserve(std::int64_t{1} << 60)), std::bad_alloc);
}

}  // namespace
}  // namespace verto::testing
