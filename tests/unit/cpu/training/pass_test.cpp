// The pass is held to automatic gradients in unit/libtorch. This test needs no LibTorch, so it also runs
// under the sanitizers.

#include "cpu/training/pass.h"

#include <gtest/gtest.h>

#include <thread>

#include "support/small_model.h"

namespace verto::testing {
namespace {

using cpu::Matrix;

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

// Small whole numbers are exact in either precision, so the order of a sum makes no difference.
Matrix whole_numbers(cpu::Buffer& buffer, std::int64_t rows, std::int64_t columns, Random& random) {
  const Matrix matrix = buffer.resize(rows, columns + 3).slice_columns(0, columns);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (float& value : std::span(matrix.row(row), columns)) value = static_cast<float>(random.below(7)) - 3;
  }
  return matrix;
}

// The output, the input's gradient and the weight's, one after another.
std::vector<float> three_products(const cpu::Multiplier& multiplier, std::int64_t tokens, std::int64_t in,
                                  std::int64_t out) {
  Random random(1);
  std::array<cpu::Buffer, 6> buffers;
  const Matrix input = whole_numbers(buffers[0], tokens, in, random);
  const Matrix weight = whole_numbers(buffers[1], out, in, random);
  const Matrix output_gradient = whole_numbers(buffers[2], tokens, out, random);
  const std::array results{whole_numbers(buffers[3], tokens, out, random),
                           whole_numbers(buffers[4], tokens, in, random),
                           whole_numbers(buffers[5], out, in, random)};
  multiplier.forward(results[0], input, weight);
  multiplier.backward(results[1], cpu::Write::add, output_gradient, weight);
  multiplier.add_weight_gradient(results[2], output_gradient, input);
  std::vector<float> values;
  for (const Matrix& result : results) {
    for (std::int64_t row = 0; row < result.rows; ++row)
      values.insert(values.end(), result.row(row), result.row(row) + result.columns);
  }
  return values;
}

TEST(Multiplier, GivesOneResultHoweverThreadsShareTheWorkAndInEitherPrecision) {
  // Shared by columns, by rows and by depth. The last is wider than a block of its depth.
  for (const auto [tokens, in, out] :
       {std::array{7, 130, 301}, {401, 20, 33}, {1601, 49, 70}, {50, 201, 701}}) {
    const std::vector<float> expected = three_products({}, tokens, in, out);
    for (const model::Precision precision : {model::Precision::float32, model::Precision::bfloat16}) {
      EXPECT_TRUE(three_products({{[] { return 3; }, on_three_threads}, precision}, tokens, in, out) ==
                  expected)
          << tokens;
      EXPECT_TRUE(three_products({{}, precision}, tokens, in, out) == expected) << tokens;
    }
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
