// Gradients are tested against automatic differentiation in unit/libtorch. These tests need no LibTorch, so
// they also run under the sanitizers, on rows with no slack behind them.

#include "cpu/kernels/kernels.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <vector>

namespace verto {
namespace {

std::vector<float> random_row(std::size_t size, std::uint64_t seed, double spread = 4) {
  Random random(seed);
  std::vector<float> row(size);
  for (float& value : row) value = static_cast<float>(spread * (random.uniform() - 0.5));
  return row;
}

TEST(Kernels, VectorDropoutEqualsTheScalarDefinition) {
  const std::uint64_t key = 12;
  const RowMask mask = DropoutSite{&key, 3, 0.3}.of_token(0);
  for (std::size_t size = 1; size <= 40; ++size) {
    std::vector<float> row(size, 1);
    kernels().drop(row.data(), row.data(), mask, size);
    for (std::uint32_t column = 0; column < size; ++column) ASSERT_EQ(row[column], mask.at(column));
  }
}

TEST(Kernels, DropoutKeepsItsRateAndNeighboursAreIndependent) {
  constexpr int tokens = 400;
  constexpr int columns = 500;
  std::vector<std::uint64_t> keys(tokens + 1);
  std::iota(keys.begin(), keys.end(), 0);
  const DropoutSite site{keys.data(), 1, 0.25};
  const DropoutSite next_site{keys.data(), 2, 0.25};
  double mean = 0;
  double with_column = 0;
  double with_token = 0;
  double with_site = 0;
  for (int token = 0; token < tokens; ++token) {
    for (int column = 0; column < columns; ++column) {
      const double share = site.of_token(token).at(column) / (tokens * columns);
      mean += share;
      with_column += share * site.of_token(token).at(column + 1);
      with_token += share * site.of_token(token + 1).at(column);
      with_site += share * next_site.of_token(token).at(column);
    }
  }
  for (const double expectation : {mean, with_column, with_token, with_site})
    EXPECT_NEAR(expectation, 1, 0.01);
}

TEST(Kernels, ActivationsMatchTheirFormulas) {
  constexpr std::size_t size = 203;
  const std::vector<float> input = random_row(size, 1, 30);
  const std::vector<float> bias(size);
  std::vector<float> gelu = input;
  std::vector<float> swish = input;
  std::vector<float> slope(size);
  kernels().gelu(gelu.data(), bias.data(), {}, slope.data(), size);
  kernels().swish(swish.data(), bias.data(), {}, slope.data(), size);
  for (std::size_t i = 0; i < size; ++i) {
    const double x = input[i];
    EXPECT_NEAR(gelu[i], x * std::erfc(-x / std::sqrt(2.0)) / 2, 3e-6);
    EXPECT_NEAR(swish[i], x / (1 + std::exp(-x)), 3e-6);
  }
}

TEST(Kernels, CrossEntropyHandlesLargeLogitsAndBannedTokens) {
  std::vector<float> logits{1000, 1000 + std::log(3.0F), 5000};
  const std::vector<float> bias{0, 0, -INFINITY};
  const float loss = kernels().cross_entropy(logits.data(), bias.data(), {0, 0.8F, 0.1F}, 2, logits.size());
  EXPECT_NEAR(loss, std::log(4.0), 1e-4);
  EXPECT_NEAR(logits[0], 2 * (0.25 - 0.9), 1e-4);
  EXPECT_NEAR(logits[1], 2 * (0.75 - 0.1), 1e-4);
  EXPECT_EQ(logits[2], 0);
}

TEST(Kernels, CausalAttentionEqualsTheScalarSum) {
  for (const std::size_t length : {1, 7, 8, 19}) {
    constexpr std::size_t size = 5;
    std::vector<float> queries = random_row(length * size, 1);
    std::vector<float> keys = random_row(length * size, 2);
    std::vector<float> values = random_row(length * size, 3);
    std::vector<float> out(length * size);
    std::vector<float> scratch(attention_scratch_size(length, length, size));
    kernels().attend(
        {{queries.data(), size}, {keys.data(), size}, {values.data(), size}, length, length, size, true},
        {out.data(), size}, scratch.data());
    for (std::size_t at = 0; at < out.size(); ++at) {
      const float* query = &queries[at / size * size];
      double total = 0;
      double sum = 0;
      for (std::size_t key = 0; key <= at / size; ++key) {
        const double weight =
            std::exp(std::inner_product(query, query + size, &keys[key * size], 0.0) / std::sqrt(size));
        total += weight;
        sum += weight * values[(key * size) + (at % size)];
      }
      ASSERT_NEAR(out[at], sum / total, 1e-5);
    }
  }
}

}  // namespace
}  // namespace verto
