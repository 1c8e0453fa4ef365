#include <ATen/Parallel.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/ones_like.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "libtorch/cpu/pass.h"
#include "support/small_model.h"
#include "unit/libtorch/autograd_pass.h"

namespace verto::testing {
namespace {

constexpr Objective dropout_objective{
    .dropout = 0.2, .attention_dropout = 0.1, .activation_dropout = 0.3, .label_smoothing = 0.1, .seed = 7};
constexpr std::int64_t some_step = 5;

struct PassResult {
  double loss = 0;
  std::vector<float> gradient;
};

// The masks of the scalar definition, for LibTorch to differentiate through.
at::Tensor scalar_masks(const at::Tensor& values, const Site& site, const Batch& batch,
                        const TensorTable& table) {
  const std::vector<std::uint64_t> keys = token_keys(batch, site.side, dropout_objective.seed, some_step);
  const DropoutSite dropout{keys.data(), site.number(), site.rate(dropout_objective)};
  at::Tensor masks = at::ones_like(values).contiguous();
  auto* mask = masks.data_ptr<float>();
  if (site.kind != Site::Kind::attention_weights) {
    for (std::int64_t token = 0; token < values.size(0); ++token) {
      for (std::uint32_t column = 0; column < values.size(1); ++column)
        *mask++ = dropout.of_token(token).at(column);
    }
    return masks;
  }
  const bool is_cross = table.tensors[site.owner].name.find("cross_attention") != std::string::npos;
  const auto& query_offsets = (site.side == Side::source ? batch.source : batch.target).offsets;
  const auto& key_offsets = is_cross ? batch.source.offsets : query_offsets;
  auto grid = masks.accessor<float, 4>();  // [sentences, heads, queries, keys]
  for (int sentence = 0; sentence < values.size(0); ++sentence) {
    const int key_count = key_offsets[sentence + 1] - key_offsets[sentence];
    for (int token = query_offsets[sentence]; token < query_offsets[sentence + 1]; ++token) {
      for (int column = 0; column < values.size(1) * key_count; ++column) {
        grid[sentence][column / key_count][token - query_offsets[sentence]][column % key_count] =
            dropout.of_token(token).at(column);
      }
    }
  }
  return masks;
}

Objective with_consistency(double consistency) {
  Objective objective = dropout_objective;
  objective.consistency = consistency;
  return objective;
}

PassResult automatic(const Architecture& architecture, const Update& update, double consistency = 0) {
  std::vector<float> weights = random_weights(architecture);
  PassResult result{.gradient = std::vector<float>(weights.size())};
  AutogradPass pass(architecture, with_consistency(consistency),
                    at::from_blob(weights.data(), {std::ssize(weights)}),
                    at::from_blob(result.gradient.data(), {std::ssize(weights)}));
  const TensorTable table(architecture);
  for (const Batch& batch : update.batches) {
    const auto dropout_of = [&](const Batch& placed) -> Dropout {
      return [&](const at::Tensor& values, const Site& site) {
        return values.mul(scalar_masks(values, site, placed, table));
      };
    };
    Batch copy = batch;
    for (std::int64_t& place : copy.places) place = -1 - place;
    const double weight = 1 / static_cast<double>(update.target_tokens);
    result.loss += consistency > 0 ? pass.accumulate_twice(dropout_of(batch), dropout_of(copy), batch, weight)
                                   : pass.accumulate_with(dropout_of(batch), batch, weight);
  }
  return result;
}

PassResult hand_written(const Architecture& architecture, const Update& update, int threads,
                        std::int64_t step = some_step, double consistency = 0,
                        Precision precision = Precision::float32) {
  at::set_num_threads(threads);
  std::vector<float> weights = random_weights(architecture);
  PassResult result{.gradient = std::vector<float>(weights.size())};
  cpu::Pass pass(architecture, with_consistency(consistency), weights, result.gradient, precision);
  for (const Batch& batch : update.batches) {
    result.loss += pass.accumulate(batch, 1 / static_cast<double>(update.target_tokens), step);
  }
  at::set_num_threads(1);
  return result;
}

void expect_same_pass(const Architecture& architecture, const PassResult& found, const PassResult& expected) {
  EXPECT_NEAR(found.loss, expected.loss, expected.loss * 1e-5);
  for (const TensorSpec& spec : TensorTable(architecture).tensors) {
    const auto part = [&](const PassResult& result) {
      return std::span(result.gradient).subspan(spec.offset, spec.shape.count());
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

TEST(Gradient, IsTheSameWithEitherMatrixProduct) {
  const cpu::Products usual = std::exchange(cpu::products(), cpu::Products::libtorch);
  const PassResult expected = hand_written(odd_architecture(), random_update(40, 40), 2);
  cpu::products() = cpu::Products::kernels;
  for (const int threads : {1, 4}) {
    expect_same_pass(odd_architecture(), hand_written(odd_architecture(), random_update(40, 40), threads),
                     expected);
  }
  cpu::products() = usual;
}

TEST(Gradient, InBfloat16IsCloseToFloat32AndRepeatsExactly) {
  const Update update = random_update(40, 40);
  for (const Architecture& architecture : varied_architectures()) {
    const auto rounded = [&] {
      return hand_written(architecture, update, 2, some_step, 0, Precision::bfloat16);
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
