#include <gtest/gtest.h>
#include <hwy/base.h>
#include <hwy/targets.h>

#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "cpu/kernels/bfloat_product.h"
#include "cpu/kernels/kernels.h"

namespace verto {
namespace {

std::vector<float> random_matrix(std::size_t size, Random& random) {
  std::vector<float> values(size);
  for (float& value : values) value = static_cast<float>(4 * (random.uniform() - 0.5));
  return values;
}

// `seen` gives a factor's value as `multiply` should take it.
void expect_scalar_sums(void (*multiply)(const MatrixProduct&, float*), float (*seen)(float),
                        std::size_t block_depth) {
  struct alignas(64) Scratch {
    std::array<float, product_scratch_size> values;
  };
  const auto scratch = std::make_unique<Scratch>();
  Random random(1);
  for (int trial = 0; trial < 48; ++trial) {
    // One size in turn crosses the edge of a block.
    std::array<std::size_t, 3> sizes{1 + random.below(20), 1 + random.below(20), 1 + random.below(70)};
    sizes[trial % 3] += block_depth - 6;
    const auto [rows, depth, columns] = sizes;
    const std::vector<float> left = random_matrix(rows * depth, random);
    const std::vector<float> right = random_matrix(depth * columns, random);
    const std::vector<float> before = random_matrix(rows * columns, random);
    std::vector<float> out = before;
    const bool left_turned = (trial & 1) != 0;
    const bool right_turned = (trial & 2) != 0;
    const MatrixProduct product{out.data(),
                                columns,
                                {left.data(), left_turned ? rows : depth, left_turned},
                                {right.data(), right_turned ? depth : columns, right_turned},
                                rows,
                                depth,
                                columns,
                                (trial & 4) != 0};
    multiply(product, scratch->values.data());
    double worst = 0;
    for (std::size_t at = 0; at < out.size(); ++at) {
      double sum = product.adds ? before[at] : 0;
      for (std::size_t k = 0; k < depth; ++k)
        sum += seen(*product.left.at(at / columns, k)) * seen(*product.right.at(k, at % columns));
      worst = std::max(std::abs(out[at] - sum), worst);
    }
    ASSERT_LT(worst, 1e-3) << rows << " x " << depth << " x " << columns;
  }
}

TEST(MatrixProduct, OfAnyShapeEqualsTheScalarSum) {
  expect_scalar_sums(kernels().multiply_matrices, [](float value) { return value; }, product_block_depth);
}

TEST(MatrixProduct, InBfloat16EqualsTheSumOfRoundedFactorsWithOrWithoutItsInstructions) {
  for (const std::int64_t targets : {std::int64_t{HWY_STATIC_TARGET}, std::int64_t{0}}) {
    hwy::SetSupportedTargetsForTest(targets);
    expect_scalar_sums(
        multiply_in_bfloat16, [](float value) { return hwy::F32FromBF16(hwy::BF16FromF32(value)); },
        2 * product_block_depth);
  }
}

}  // namespace
}  // namespace verto
