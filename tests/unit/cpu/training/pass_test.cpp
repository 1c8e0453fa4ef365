// The pass is held to automatic gradients in unit/libtorch. This test needs no LibTorch, so it also runs
// under the sanitizers.

#include "cpu/training/pass.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/small_model.h"

namespace verto::testing {
namespace {

void on_three_threads(const std::function<void(int)>& work) {
  const std::jthread first(work, 1);
  const std::jthread second(work, 2);
  work(0);
}

void expect_slope_of_loss(const Batch& batch) {
  for (const Architecture& architecture : varied_architectures()) {
    std::vector<float> weights = random_weights(architecture);
    std::vector<float> gradient(weights.size());
    cpu::Pass pass(architecture, {.dropout = 0.1}, weights, gradient, {{[] { return 3; }, on_three_threads}});
    const double loss = pass.accumulate(batch, 1, 1);
    double square = 0;
    for (const float value : gradient) square += double{value} * value;
    // A step down the gradient that should lower the loss by this much.
    constexpr double fall = 0.05;
    for (std::size_t at = 0; at < weights.size(); ++at)
      weights[at] -= static_cast<float>(fall * gradient[at] / square);
    EXPECT_NEAR(loss - pass.accumulate(batch, 1, 1), fall, fall / 10);
  }
}

TEST(HandWrittenPass, GivesTheSlopeOfItsLossOnSeveralThreads) {
  Batch batch = random_update(6, 6).batches.front();
  expect_slope_of_loss(batch);
  batch.softmax = {{0, 2, 5, 6, 20, 31}, {0, 0, -1, -2, -1.5, -2}};
  expect_slope_of_loss(batch);
}

TEST(HandWrittenPass, ASampleOfEveryPieceIsTheWholeSoftmax) {
  Batch batch = random_update(6, 6).batches.front();
  const auto gradient_of = [&] {
    std::vector<float> weights = random_weights(odd_architecture());
    std::vector<float> gradient(weights.size());
    cpu::Pass(odd_architecture(), {}, weights, gradient, {{[] { return 3; }, on_three_threads}})
        .accumulate(batch, 1, 1);
    return gradient;
  };
  const std::vector<float> whole = gradient_of();
  for (TokenId id = 0; id < odd_architecture().target_vocab; ++id) batch.softmax.ids.push_back(id);
  batch.softmax.log_chances.resize(batch.softmax.ids.size());
  EXPECT_LT(largest_difference(gradient_of(), whole), 1e-3);
}

}  // namespace
}  // namespace verto::testing
