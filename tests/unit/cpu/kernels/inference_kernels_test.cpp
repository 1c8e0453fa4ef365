// Every test runs on each instruction set that this processor has.

#include "cpu/kernels/inference_kernels.h"

#include <gtest/gtest.h>
#include <hwy/aligned_allocator.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/random.h"

namespace verto {
namespace {

using FloatMatrix = std::vector<std::vector<float>>;

class OnEachTarget : public ::testing::TestWithParam<std::int64_t> {
 protected:
  OnEachTarget() { hwy::SetSupportedTargetsForTest(GetParam()); }
  ~OnEachTarget() override { hwy::SetSupportedTargetsForTest(0); }

  // Of whole numbers within `most` of zero. Each row reaches `most`, so that its scale is known.
  FloatMatrix whole_numbers(std::size_t rows, std::size_t depth, int most, int usual) {
    FloatMatrix matrix(rows, std::vector<float>(depth));
    for (auto& row : matrix) {
      for (float& value : row)
        value = static_cast<float>(random_.below((2 * usual) + 1)) - static_cast<float>(usual);
      row[random_.below(depth)] = static_cast<float>(most);
    }
    return matrix;
  }

  std::vector<float> uniform(std::size_t size, double spread) {
    std::vector<float> row(size);
    for (float& value : row) value = static_cast<float>(spread * (random_.uniform() - 0.5));
    return row;
  }

  // 1 + inputs weights^T + 0.5, as a residual and a bias would give.
  static FloatMatrix product(const Arithmetic& arithmetic, const FloatMatrix& inputs,
                             const FloatMatrix& weights) {
    const std::size_t depth = inputs.front().size();
    const std::size_t panels = hwy::DivCeil(weights.size(), arithmetic.panel_columns);
    const std::size_t panel_bytes = arithmetic.panel_bytes(depth);
    const std::size_t tile_bytes = arithmetic.tile_bytes(depth);
    const auto packed = hwy::AllocateAligned<std::byte>(panels * panel_bytes);
    const auto tiles =
        hwy::AllocateAligned<std::byte>(hwy::DivCeil(inputs.size(), arithmetic.tile_rows) * tile_bytes);
    std::fill_n(packed.get(), panels * panel_bytes, std::byte{0});
    for (std::size_t row = 0; row < weights.size(); ++row) {
      arithmetic.pack_weights(&packed[row / arithmetic.panel_columns * panel_bytes],
                              row % arithmetic.panel_columns, weights[row].data(), depth);
    }
    for (std::size_t row = 0; row < inputs.size(); ++row) {
      arithmetic.pack_input(&tiles[row / arithmetic.tile_rows * tile_bytes], row % arithmetic.tile_rows,
                            inputs[row].data(), depth);
    }
    const std::size_t stride = panels * arithmetic.panel_columns;
    const std::vector<float> bias(stride, 0.5);
    std::vector<float> out(inputs.size() * stride, 1);
    arithmetic.multiply(
        {tiles.get(), packed.get(), bias.data(), out.data(), stride, inputs.size(), panels, depth, true});
    FloatMatrix result;
    for (std::size_t row = 0; row < inputs.size(); ++row)
      result.emplace_back(&out[row * stride], &out[row * stride] + weights.size());
    return result;
  }

  static double dot(const float* a, const float* b, std::size_t size) {
    double sum = 0;
    for (std::size_t k = 0; k < size; ++k) sum += static_cast<double>(a[k]) * b[k];
    return sum;
  }

  Random random_{7};
};

INSTANTIATE_TEST_SUITE_P(InferenceKernels, OnEachTarget,
                         ::testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& info) { return hwy::TargetName(info.param); });

TEST_P(OnEachTarget, ProductsOfWholeNumbersAreExactInAnyShape) {
  const InferenceKernels& kernels = inference_kernels();
  for (const std::size_t depth : {1, 5, 32, 33, 100, 256}) {
    for (std::size_t rows = 1; rows <= 13; ++rows) {
      const FloatMatrix inputs = whole_numbers(rows, depth, 127, 127);
      const FloatMatrix weights = whole_numbers(1 + random_.below(70), depth, 64, 12);
      FloatMatrix expected(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        for (const auto& column : weights)
          expected[row].push_back(static_cast<float>(1.5 + dot(inputs[row].data(), column.data(), depth)));
      }
      for (const Arithmetic& arithmetic : {kernels.float32, kernels.int8, kernels.int8_by_quads})
        ASSERT_EQ(product(arithmetic, inputs, weights), expected) << rows << " rows of " << depth;
    }
  }
}

// Inputs at full size with the weights' own signs give the largest sums that there can be.
TEST_P(OnEachTarget, IntegerSumsNeitherSaturateNorWrapAtTheirWorst) {
  constexpr std::size_t depth = 256;
  for (const double share_in_use : {1.0, 0.5, 0.25, 0.1}) {
    FloatMatrix weights(40, std::vector<float>(depth));
    FloatMatrix inputs(40, std::vector<float>(depth));
    for (std::size_t row = 0; row < weights.size(); ++row) {
      for (std::size_t k = 0; k < depth; ++k) {
        const float sign = row < 4 || random_.below(2) == 0 ? 1 : -1;
        weights[row][k] = k == 0 || random_.uniform() < share_in_use ? sign : 0;
        inputs[row][k] = row % 2 == 0 ? sign : -sign;
      }
    }
    const FloatMatrix result = product(inference_kernels().int8, inputs, weights);
    EXPECT_EQ(result, product(inference_kernels().int8_by_quads, inputs, weights));
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const double exact = dot(inputs[row].data(), weights[row].data(), depth);
      EXPECT_NEAR(result[row][row] - 1.5, exact, 0.04 * std::abs(exact));
    }
  }
}

TEST_P(OnEachTarget, RoundedProductsAreCloseAndDoNotDependOnOtherRows) {
  constexpr std::size_t depth = 200;
  FloatMatrix inputs;
  FloatMatrix weights;
  for (int row = 0; row < 11; ++row) inputs.push_back(uniform(depth, std::pow(10, row - 5)));
  for (int row = 0; row < 35; ++row) weights.push_back(uniform(depth, 1));
  for (const Arithmetic& arithmetic : {inference_kernels().float32, inference_kernels().int8}) {
    const FloatMatrix together = product(arithmetic, inputs, weights);
    for (std::size_t row = 0; row < inputs.size(); ++row) {
      EXPECT_EQ(together[row], product(arithmetic, {inputs[row]}, weights).front());
      const double size = std::sqrt(dot(inputs[row].data(), inputs[row].data(), depth));
      EXPECT_NEAR(together[row][0], 1.5 + dot(inputs[row].data(), weights[0].data(), depth), 0.02 * size);
    }
  }
}

TEST_P(OnEachTarget, RoundingKeepsZerosAndDoesNotHideOverflow) {
  const FloatMatrix odd{{0, 0, 0}, {1e-44F, 0, 0}, {1, NAN, 1}, {1, INFINITY, 1}};
  const FloatMatrix plain{{1, 2, 3}};
  const FloatMatrix by_inputs = product(inference_kernels().int8, odd, plain);
  const FloatMatrix by_weights = product(inference_kernels().int8, plain, odd);
  for (std::size_t index = 0; index < odd.size(); ++index) {
    for (const float value : {by_inputs[index][0], by_weights[0][index]})
      EXPECT_TRUE(index < 2 ? value == 1.5 : !std::isfinite(value)) << index << " gives " << value;
  }
}

TEST_P(OnEachTarget, AttentionMatchesItsFormula) {
  constexpr std::size_t heads = 3;
  constexpr std::size_t offset = 5;
  for (const std::size_t head_size : {1, 11, 32, 64}) {
    const std::size_t width = heads * head_size;
    const std::vector<float> query = uniform(width, 4);
    FloatMatrix tokens;
    std::vector<const float*> keys;
    for (std::size_t count = 1; count <= 35; ++count) {
      keys.push_back(tokens.emplace_back(uniform(offset + (2 * width), 4)).data());
      const RowAttention attention{query.data(), keys.data(), offset, count, heads, head_size};
      std::vector<float> out(width);
      std::vector<float> scratch(heads * attention.scratch_stride(), NAN);
      inference_kernels().attend(attention, out.data(), scratch.data());
      for (std::size_t column = 0; column < width; column += 7) {
        const std::size_t start = column / head_size * head_size;
        double total = 0;
        double mixed = 0;
        for (const float* key : keys) {
          const double weight =
              std::exp(dot(&query[start], key + offset + start, head_size) / std::sqrt(head_size));
          total += weight;
          mixed += weight * key[offset + width + column];
        }
        ASSERT_NEAR(out[column], mixed / total, 2e-5) << count << " keys of " << head_size;
      }
    }
  }
}

TEST_P(OnEachTarget, LogitsAreSummedAndSearched) {
  for (std::size_t size = 2; size <= 70; ++size) {
    std::vector<float> logits = uniform(size, static_cast<double>(size) * 3);
    logits[random_.below(size)] = -INFINITY;
    const auto best = std::ranges::max_element(logits);
    double sum = 0;
    for (const float logit : logits) sum += std::exp(logit - *best);
    const LogitSummary summary = inference_kernels().summarize(logits.data(), size);
    EXPECT_EQ(summary.maximum, *best);
    EXPECT_NEAR(summary.sum, sum, 1e-5 * sum);

    const std::size_t place = best - logits.begin();
    const float just_below = std::nextafter(*best, -INFINITY);
    EXPECT_EQ(inference_kernels().find_above(logits.data(), 0, size, just_below), place);
    EXPECT_EQ(inference_kernels().find_above(logits.data(), place + 1, size, just_below), size);
    logits[random_.below(size)] = NAN;
    EXPECT_TRUE(std::isnan(inference_kernels().summarize(logits.data(), size).sum));
  }
}

}  // namespace
}  // namespace verto
