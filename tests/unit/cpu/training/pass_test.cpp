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

TEST(HandWrittenPass, GivesTheSlopeOfItsLossOnSeveralThreads) {
  const Batch batch = random_update(6, 6).batches.front();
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

}  // namespace
}  // namespace verto::testing
