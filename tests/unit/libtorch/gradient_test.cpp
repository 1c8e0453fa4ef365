#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/ones_like.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "cpu/training/pass.h"
#include "libtorch/autograd_pass.h"
#include "libtorch/cpu_runtime.h"
#include "support/small_model.h"

namespace verto::testing {
namespace {

constexpr Objective dropout_objective{
    .dropout = 0.2, .attention_dropout = 0.1, .activation_dropout = 0.3, .label_smoothing = 0.1, .seed = 7};
constexpr std::int64_t some_step = 5;

struct PassResult {
  double loss = 0;
  std::vector<float> gradient;
};

Objective with_consistency(double consistency) {
  Objective objective = dropout_objective;
  objective.consistency = consistency;
  return objective;
}

PassResult automatic(const Architecture& architecture, const Update& update, double consistency = 0,
                     const Tuning& tuning = {}) {
  std::vector<float> weights = random_weights(architecture, tuning);
  PassResult result{.gradient = std::vector<float>(TensorTable(architecture, tuning).trained_size)};
  AutogradPass pass(architecture, with_consistency(consistency),
                    at::from_blob(weights.data(), {std::ssize(weights)}),
                    at::from_blob(result.gradient.data(), {std::ssize(result.gradient)}), tuning);
  for (const Batch& batch : update.batches)
    result.loss += pass.accumulate(batch, 1 / static_cast<double>(update.target_tokens), some_step);
  return result;
}

PassResult hand_written(const Architecture& architecture, const Update& update, int threads,
                        std::int64_t step = some_step, double consistency = 0,
                        const cpu::Multiplier& multiplier = {lend_runtime()}, const Tuning& tuning = {}) {
  at::set_num_threads(threads);
  std::vector<float> weights = random_weights(architecture, tuning);
  PassResult result{.gradient = std::vector<float>(TensorTable(architecture, tuning).trained_size)};
  cpu::Pass pass(architecture, with_consistency(consistency), weights, result.gradient, multiplier, tuning);
  for (const Batch& batch : update.batches) {
    result.loss += pass.accumulate(batch, 1 / static_cast<double>(update.target_tokens), step);
  }
  at::set_num_threads(1);
  return result;
}

void expect_same_pass(const Architecture& architecture, const PassResult& found, const PassResult& expected,
                      const Tuning& tuning = {}) {
  EXPECT_NEAR(found.loss, expected.loss, expected.loss * 1e-5);
  for (const TensorSpec& spec : TensorTable(architecture, tuning).tensors) {
    if (!spec.trained_offset) continue;
    const auto part = [&](const PassResult& result) {
      return std::span(result.gradient).subspan(*spec.trained_offset, spec.shape.count());
    };
    const float size = largest_difference(part(expected), std::vector<float>(spec.shape.count()));
    EXPECT_GT(size, 1e-5) << spec.name;
    EXPECT_LT(largest_difference(part(found), part(expected)), size * 1e-3) << spec.name;
  }
}

// The hand-written pass is packed and the automatic one pads its attention, so this also equates those.
TEST(Gradient, HandWrittenEqualsAutomaticOnEveryInstructionSet) {
  at::set_num_threads(1);
  const Update update = random_update(60, 60);
  ASSERT_GT(update.target_tokens, 512) << "the output layer should need two tiles";
  for (const Architecture& architecture : varied_architectures()) {
    const PassResult expected = automatic(architecture, update);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
      expect_same_pass(architecture, hand_written(architecture, update, 1), expected);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Gradient, OfTheConsistencyLossEqualsAutomaticOnEveryInstructionSet) {
  const Update update = random_update(30, 30);
  ASSERT_GT(update.target_tokens, 256) << "the output layer should need two tiles";
  for (const Architecture& architecture : varied_architectures()) {
    const PassResult expected = automatic(architecture, update, 2.5);
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target | HWY_STATIC_TARGET);
      expect_same_pass(architecture, hand_written(architecture, update, 1, some_step, 2.5), expected);
    }
    hwy::SetSupportedTargetsForTest(0);
    expect_same_pass(architecture, hand_written(architecture, random_update(30, 7), 2, some_step, 2.5),
                     expected);
  }
}

TEST(Gradient, OfAdaptersAndNewRowsEqualsAutomatic) {
  const Update update = random_update(60, 60);
  for (const Architecture& architecture : varied_architectures()) {
    const Tuning tuning = some_adapters(architecture);
    for (const double consistency : {0.0, 2.5}) {
      expect_same_pass(
          architecture,
          hand_written(architecture, update, 2, some_step, consistency, {lend_runtime()}, tuning),
          automatic(architecture, update, consistency, tuning), tuning);
    }
  }
}

TEST(Gradient, IsTheSameWithEitherMatrixProduct) {
  const auto multiplied = [](bool in_libtorch, int threads) {
    return hand_written(odd_architecture(), random_update(40, 40), threads, some_step, 0,
                        {lend_runtime(in_libtorch)});
  };
  for (const int threads : {1, 4})
    expect_same_pass(odd_architecture(), multiplied(false, threads), multiplied(true, 2));
}

TEST(Gradient, InBfloat16IsCloseToFloat32AndRepeatsExactly) {
  const Update update = random_update(40, 40);
  for (const Architecture& architecture : varied_architectures()) {
    const auto rounded = [&] {
      return hand_written(architecture, update, 2, some_step, 0, {lend_runtime(), Precision::bfloat16});
    };
    const PassResult found = rounded();
    const PassResult expected = hand_written(architecture, update, 2);
    EXPECT_NEAR(found.loss, expected.loss, expected.loss * 1e-2);
    const float size = largest_difference(expected.gradient, std::vector<float>(expected.gradient.size()));
    const float distance = largest_difference(found.gradient, expected.gradient);
    EXPECT_GT(distance, size * 1e-4) << "the factors were not rounded";
    EXPECT_LT(distance, size * 0.1);
    EXPECT_EQ(found.gradient, rounded().gradient);
  }
}

TEST(Gradient, IsTheSameHoweverAnUpdateIsCutIntoBatches) {
  const Architecture architecture = odd_architecture();
  const PassResult whole = hand_written(architecture, random_update(12, 12), 1);
  expect_same_pass(architecture, hand_written(architecture, random_update(12, 5), 1), whole);
  expect_same_pass(architecture, hand_written(architecture, random_update(12, 1), 1), whole);
  expect_same_pass(architecture, automatic(architecture, random_update(12, 5)), whole);
}

TEST(Gradient, DependsOnThreadsOnlyByRoundingAndRepeatsExactly) {
  const Architecture architecture = odd_architecture();
  const Update update = random_update(12, 12);
  const PassResult on_three = hand_written(architecture, update, 3);
  expect_same_pass(architecture, on_three, hand_written(architecture, update, 1));
  EXPECT_EQ(on_three.gradient, hand_written(architecture, update, 3).gradient);
}

TEST(Gradient, DropoutChangesWithTheStep) {
  const Update update = random_update(4, 4);
  EXPECT_NE(hand_written(odd_architecture(), update, 1, 1).loss,
            hand_written(odd_architecture(), update, 1, 2).loss);
}

}  // namespace
}  // namespace verto::testing
