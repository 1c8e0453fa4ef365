// Two neighbours along the depth, rounded to bfloat16, share the place of one float. A block of such pairs is
// packed and tiled as any other, at half the depth.

#include "cpu/kernels/bfloat_product.h"

// The baseline, and the one set that multiplies pairs in a single instruction.
#define HWY_DISABLED_TARGETS                                                                             \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | \
   HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/bfloat_product.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/matrix_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {
namespace {

using Halves = hn::Repartition<hwy::bfloat16_t, Floats>;

struct PairedTerms {
  static HWY_INLINE Vector add(Vector left, Vector right, Vector sum) {
    Vector rest = splat(0);
    sum = hn::ReorderWidenMulAccumulate(Floats(), hn::BitCast(Halves(), left), hn::BitCast(Halves(), right),
                                        sum, rest);
    return hn::RearrangeToOddPlusEven(sum, rest);
  }
};

HWY_INLINE Vector rounded_pairs(Vector first, Vector second) {
  return hn::BitCast(Floats(), hn::OrderedDemote2To(Halves(), first, second));
}

// to[rows, columns / 2] pairs each value of from[rows, columns] with the next in its row.
void pair_within_rows(float* to, std::size_t to_stride, const float* from, std::size_t from_stride,
                      std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row, to += to_stride, from += from_stride) {
    const auto load = [&](std::size_t column) HWY_ATTR {
      hwy::Prefetch(from + (4 * from_stride) + column);
      if (column + vector_lanes <= columns) return hn::LoadU(Floats(), from + column);
      return column < columns ? hn::LoadN(Floats(), from + column, columns - column) : splat(0);
    };
    for (std::size_t column = 0; column < columns; column += 2 * vector_lanes)
      hn::Store(rounded_pairs(load(column), load(column + vector_lanes)), Floats(), to + (column / 2));
  }
}

// to[rows / 2, columns] pairs each value of from[rows, columns] with the one below it.
void pair_across_rows(float* to, std::size_t to_stride, const float* from, std::size_t from_stride,
                      std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; row += 2, to += to_stride, from += 2 * from_stride) {
    for_vectors(columns, [&](auto part) HWY_ATTR {
      hwy::Prefetch(from + (12 * from_stride) + part.column);
      hwy::Prefetch(from + (13 * from_stride) + part.column);
      const Vector upper = part.load(from);
      const Vector lower = row + 1 < rows ? part.load(from + from_stride) : splat(0);
      hn::Store(rounded_pairs(hn::InterleaveWholeLower(Floats(), upper, lower),
                              hn::InterleaveWholeUpper(Floats(), upper, lower)),
                Floats(), to + part.column);
    });
  }
}

// A factor of `depth` by `breadth` values as pairs, kept in `space` the same way round. An odd depth ends
// with a zero.
ProductFactor in_pairs(const ProductFactor& factor, bool lies_along_depth, std::size_t depth,
                       std::size_t breadth, float* space) {
  const std::size_t stride = hwy::RoundUpTo(lies_along_depth ? (depth + 1) / 2 : breadth, line_floats);
  if (lies_along_depth) {
    pair_within_rows(space, stride, factor.first, factor.stride, breadth, depth);
  } else {
    pair_across_rows(space, stride, factor.first, factor.stride, depth, breadth);
  }
  return {space, stride, factor.is_transposed};
}

void multiply_block_in_pairs(const MatrixProduct& block, float* scratch) {
  float* right_pairs = scratch + product_scratch_size;
  float* left_pairs = right_pairs + (product_block_depth * product_block_columns);
  MatrixProduct paired = block;
  paired.depth = (block.depth + 1) / 2;
  paired.right = in_pairs(block.right, block.right.is_transposed, block.depth, block.columns, right_pairs);
  pack_right(scratch, paired);
  for (std::size_t top = 0; top < block.rows; top += product_block_rows) {
    const MatrixProduct rows =
        block.part(top, std::min(product_block_rows, block.rows - top), 0, block.columns);
    paired.out = rows.out;
    paired.rows = rows.rows;
    paired.left = in_pairs(rows.left, !rows.left.is_transposed, rows.depth, rows.rows, left_pairs);
    multiply_by_packed<PairedTerms>(paired, scratch);
  }
}

}  // namespace

void multiply_in_pairs(const MatrixProduct& product, float* scratch) {
  for_blocks(product, 2 * product_block_depth,
             [&](const MatrixProduct& block) { multiply_block_in_pairs(block, scratch); });
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verto::cpu {

HWY_EXPORT(multiply_in_pairs);

void multiply_in_bfloat16(const MatrixProduct& product, float* scratch) {
  HWY_DYNAMIC_DISPATCH(multiply_in_pairs)(product, scratch);
}

}  // namespace verto::cpu
#endif
