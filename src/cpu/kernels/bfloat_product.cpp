// Two neighbours along the depth, rounded to bfloat16, share the place of one float. A block of such pairs is
// tiled as any other, at half the depth.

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

// to[rows, columns / 2] pairs each value of from[rows, columns] with the next in its row. An odd row ends
// with a zero.
void pair_within_rows(float* to, std::size_t to_stride, const float* from, std::size_t from_stride,
                      std::size_t rows, std::size_t columns) {
  for (std::size_t row = 0; row < rows; ++row, to += to_stride, from += from_stride) {
    const auto load = [&](std::size_t column) HWY_ATTR {
      if (column + vector_lanes <= columns) return hn::LoadU(Floats(), from + column);
      return column < columns ? hn::LoadN(Floats(), from + column, columns - column) : splat(0);
    };
    for (std::size_t column = 0; column < columns; column += 2 * vector_lanes)
      hn::Store(rounded_pairs(load(column), load(column + vector_lanes)), Floats(), to + (column / 2));
  }
}

// Pairs each value of from[rows, columns] with the one below it, or with zero, as panels of [rows / 2,
// Width].
template <std::size_t Width>
void pair_across_rows(float* panels, const float* from, std::size_t from_stride, std::size_t rows,
                      std::size_t columns) {
  const std::size_t pairs = (rows + 1) / 2;
  if (columns % Width != 0) std::fill_n(panels + (columns / Width * Width * pairs), Width * pairs, 0.0F);
  for (std::size_t pair = 0; pair < pairs; ++pair, from += 2 * from_stride) {
    for_vectors(columns, [&](auto part) HWY_ATTR {
      hwy::Prefetch(from + (8 * from_stride) + part.column);
      hwy::Prefetch(from + (9 * from_stride) + part.column);
      const Vector upper = part.load(from);
      const Vector lower = (2 * pair) + 1 < rows ? part.load(from + from_stride) : splat(0);
      const std::size_t within = part.column % Width;
      hn::Store(rounded_pairs(hn::InterleaveWholeLower(Floats(), upper, lower),
                              hn::InterleaveWholeUpper(Floats(), upper, lower)),
                Floats(), panels + ((part.column - within) * pairs) + (pair * Width) + within);
    });
  }
}

// `paired` is the block with the depth of its pairs, and its left stride is that of a row of them.
void pack_right_in_pairs(float* panels, const MatrixProduct& block, MatrixProduct paired, float* space) {
  if (!block.right.is_transposed) {
    pair_across_rows<tile_columns>(panels, block.right.first, block.right.stride, block.depth, block.columns);
    return;
  }
  paired.right = {space, paired.left.stride, true};
  for (std::size_t column = 0; column < block.columns; column += tile_columns) {
    paired.columns = std::min(tile_columns, block.columns - column);
    pair_within_rows(space, paired.right.stride, block.right.at(0, column), block.right.stride,
                     paired.columns, block.depth);
    pack_right(panels + (column * paired.depth), paired);
  }
}

// The left factor is rounded a few rows at a time, while the next are fetched.
void multiply_block_in_pairs(const MatrixProduct& block, float* scratch) {
  float* panels = scratch;
  float* pairs = scratch + (product_block_depth * product_block_columns);
  MatrixProduct paired = block;
  paired.depth = (block.depth + 1) / 2;
  paired.left = {pairs, hwy::RoundUpTo(paired.depth, line_floats)};
  pack_right_in_pairs(panels, block, paired, pairs);

  const ProductFactor& left = block.left;
  for (std::size_t top = 0; top < block.rows; top += tile_rows) {
    float* out = block.out + (top * block.out_stride);
    const std::size_t rows = std::min(tile_rows, block.rows - top);
    if (!left.is_transposed) {
      pair_within_rows(pairs, paired.left.stride, left.at(top, 0), left.stride, rows, block.depth);
      multiply_strip<PairedTerms, 1>(paired, out, rows, pairs, panels,
                                     {left.at(top + rows, 0), left.stride, tile_rows, block.depth});
      continue;
    }
    const std::size_t within = top % product_block_rows;
    if (within == 0) {
      pair_across_rows<product_block_rows>(pairs, left.at(top, 0), left.stride, block.depth,
                                           std::min(product_block_rows, block.rows - top));
    }
    const std::size_t next = top - within + product_block_rows;
    const std::size_t share = next < block.rows ? block.depth * tile_rows / product_block_rows : 0;
    multiply_strip<PairedTerms, product_block_rows>(
        paired, out, rows, pairs + within, panels,
        {left.at(next, within / tile_rows * share), left.stride, share, product_block_rows + 1});
  }
}

}  // namespace

void multiply_in_pairs(const MatrixProduct& product, float* scratch) {
  // Each block rounds the left factor anew, so a shallow one is made wider.
  const std::size_t pairs = std::clamp<std::size_t>((product.depth + 1) / 2, 1, product_block_depth);
  const std::size_t columns =
      hwy::RoundDownTo(product_block_depth * product_block_columns / pairs, tile_columns);
  for_blocks(product, 2 * product_block_depth, columns,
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
