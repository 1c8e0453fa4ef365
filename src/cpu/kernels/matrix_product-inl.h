// Large matrix products. A block of the right factor is packed to stay in the second-level cache, and a few
// rows of the left factor, held in the first, sweep across it.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_MATRIX_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_MATRIX_PRODUCT_INL_H
#undef VERTO_KERNELS_MATRIX_PRODUCT_INL_H
#else
#define VERTO_KERNELS_MATRIX_PRODUCT_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>

#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

// A tile's sums fill three quarters of the vector registers.
inline constexpr std::size_t tile_rows = 6;
inline constexpr std::size_t tile_vectors = HWY_REGISTERS / 8;
inline constexpr std::size_t vector_lanes = hn::MaxLanes(Floats());
inline constexpr std::size_t tile_columns = tile_vectors * vector_lanes;

inline constexpr std::size_t line_floats = 16;  // in a cache line

using Quad = hn::FixedTag<float, 4>;

// What one place along the depth holds, and so how it adds to a sum.
struct FloatTerms {
  static HWY_INLINE Vector add(Vector left, Vector right, Vector sum) { return hn::MulAdd(left, right, sum); }
};

// Rows that the next work will read. They are fetched a share with each tile, behind its arithmetic.
struct Lookahead {
  const float* first = nullptr;
  std::size_t stride = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;

  HWY_INLINE void fetch_rows(std::size_t count) {
    for (; count > 0 && rows > 0; --count, --rows, first += stride) {
      for (std::size_t column = 0; column < columns; column += line_floats) hwy::Prefetch(first + column);
    }
  }
};

// out[tile_rows, tile_columns] (+)= left[tile_rows, depth] panel[depth, tile_columns]
// The left factor's values are `DepthStep` apart along the depth. If that is 1, its rows are `left_stride`
// apart, and otherwise they are neighbours.
template <typename Terms, std::size_t DepthStep>
HWY_INLINE void multiply_tile(float* out, std::size_t out_stride, bool adds, const float* left,
                              std::size_t left_stride, const float* panel, std::size_t depth) {
  std::array<Vector, tile_rows * tile_vectors> sums;
  // Without unrolling, GCC clears them in memory.
#pragma GCC unroll 24
  for (Vector& sum : sums) sum = splat(0);
#pragma GCC unroll 6
  for (std::size_t row = 0; row < tile_rows; ++row) {
    for (std::size_t column = 0; column < tile_columns; column += line_floats)
      hwy::Prefetch(out + (row * out_stride) + column);
  }
#pragma GCC unroll 4
  for (std::size_t k = 0; k < depth; ++k) {
#pragma GCC unroll 6
    for (std::size_t row = 0; row < tile_rows; ++row) {
      const Vector factor = splat(left[(k * DepthStep) + (DepthStep == 1 ? row * left_stride : row)]);
#pragma GCC unroll 4
      for (std::size_t part = 0; part < tile_vectors; ++part) {
        Vector& sum = sums[(row * tile_vectors) + part];
        sum = Terms::add(factor, hn::Load(Floats(), panel + (k * tile_columns) + (part * vector_lanes)), sum);
      }
    }
  }
#pragma GCC unroll 24
  for (std::size_t index = 0; index < sums.size(); ++index) {
    float* at = out + (index / tile_vectors * out_stride) + (index % tile_vectors * vector_lanes);
    hn::StoreU(adds ? hn::Add(sums[index], hn::LoadU(Floats(), at)) : sums[index], Floats(), at);
  }
}

// One tile's rows against every panel of the packed block. A tile at an edge goes through a whole spare one.
template <typename Terms, std::size_t DepthStep>
HWY_NOINLINE void multiply_strip(const MatrixProduct& block, float* out, std::size_t rows, const float* left,
                                 const float* panels, Lookahead ahead = {}) {
  const std::size_t rows_ahead = hwy::DivCeil(ahead.rows * tile_columns, block.columns);
  for (std::size_t column = 0; column < block.columns; column += tile_columns) {
    const float* panel = panels + (column * block.depth);
    ahead.fetch_rows(rows_ahead);
    const std::size_t columns = std::min(tile_columns, block.columns - column);
    if (rows == tile_rows && columns == tile_columns) {
      multiply_tile<Terms, DepthStep>(out + column, block.out_stride, block.adds, left, block.left.stride,
                                      panel, block.depth);
      continue;
    }
    std::array<float, tile_rows * tile_columns> spare;
    multiply_tile<Terms, DepthStep>(spare.data(), tile_columns, false, left, block.left.stride, panel,
                                    block.depth);
    for (std::size_t row = 0; row < rows; ++row) {
      float* at = out + (row * block.out_stride) + column;
      for (std::size_t i = 0; i < columns; ++i)
        at[i] = spare[(row * tile_columns) + i] + (block.adds ? at[i] : 0);
    }
  }
}

// to[4, 4] = from[4, 4]^T
HWY_INLINE void transpose_quad(float* to, std::size_t to_stride, const float* from, std::size_t from_stride) {
  const auto row = [&](std::size_t index)
                       HWY_ATTR { return hn::LoadU(Quad(), from + (index * from_stride)); };
  const auto even_low = hn::InterleaveLower(Quad(), row(0), row(2));
  const auto even_high = hn::InterleaveUpper(Quad(), row(0), row(2));
  const auto odd_low = hn::InterleaveLower(Quad(), row(1), row(3));
  const auto odd_high = hn::InterleaveUpper(Quad(), row(1), row(3));
  hn::StoreU(hn::InterleaveLower(Quad(), even_low, odd_low), Quad(), to);
  hn::StoreU(hn::InterleaveUpper(Quad(), even_low, odd_low), Quad(), to + to_stride);
  hn::StoreU(hn::InterleaveLower(Quad(), even_high, odd_high), Quad(), to + (2 * to_stride));
  hn::StoreU(hn::InterleaveUpper(Quad(), even_high, odd_high), Quad(), to + (3 * to_stride));
}

// to[columns, rows] = from[rows, columns]^T
inline void transpose(float* to, std::size_t to_stride, const float* from, std::size_t from_stride,
                      std::size_t rows, std::size_t columns) {
  const std::size_t whole_rows = rows / 4 * 4;
  const std::size_t whole_columns = columns / 4 * 4;
  for (std::size_t row = 0; row < whole_rows; row += 4) {
    for (std::size_t column = 0; column < whole_columns; column += 4) {
      transpose_quad(to + (column * to_stride) + row, to_stride, from + (row * from_stride) + column,
                     from_stride);
    }
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = row < whole_rows ? whole_columns : 0; column < columns; ++column) {
      to[(column * to_stride) + row] = from[(row * from_stride) + column];
    }
  }
}

// As panels of [depth, tile_columns], the last filled out with zeros.
inline void pack_right(float* panels, const MatrixProduct& block) {
  const ProductFactor& right = block.right;
  const std::size_t whole = block.columns / tile_columns * tile_columns;
  if (whole < block.columns) std::fill_n(panels + (whole * block.depth), tile_columns * block.depth, 0.0F);
  if (right.is_transposed) {
    for (std::size_t column = 0; column < block.columns; column += tile_columns) {
      transpose(panels + (column * block.depth), tile_columns, right.at(0, column), right.stride,
                std::min(tile_columns, block.columns - column), block.depth);
    }
    return;
  }
  for (std::size_t k = 0; k < block.depth; ++k) {
    for_vectors(block.columns, [&](auto part) HWY_ATTR {
      hwy::Prefetch(right.at(k + 4, part.column));
      const std::size_t within = part.column % tile_columns;
      hn::Store(part.load(right.at(k, 0)), Floats(),
                panels + ((part.column - within) * block.depth) + (k * tile_columns) + within);
    });
  }
}

// Up to product_block_rows rows from `top`, as strips of [depth, tile_rows], the last filled out with zeros.
inline void pack_left(float* strips, const MatrixProduct& block, std::size_t top, std::size_t rows) {
  const std::size_t whole = block.left.is_transposed ? rows / tile_rows * tile_rows : 0;
  for (std::size_t k = 0; k < block.depth; ++k) {
    const float* from = block.left.at(top, k);
    float* to = strips + (k * tile_rows);
    // Too far apart for the processor to foresee.
    for (std::size_t row = 0; row <= rows; row += line_floats)
      hwy::Prefetch(block.left.at(top + row, k + 12));
    for (std::size_t row = 0; row < whole; row += tile_rows) {
      hwy::CopyBytes<tile_rows * sizeof(float)>(from + row, to + (row * block.depth));
    }
    for (std::size_t i = 0; whole < rows && i < tile_rows; ++i) {
      to[(whole * block.depth) + i] = whole + i < rows ? *block.left.at(top + whole + i, k) : 0;
    }
  }
}

// `scratch` starts with the block's right factor, packed.
inline void multiply_by_packed(const MatrixProduct& block, float* scratch) {
  const float* panels = scratch;
  float* strips = scratch + (product_block_depth * product_block_columns);
  std::size_t top = 0;
  // Rows that lie along the depth are read where they are.
  for (; !block.left.is_transposed && top + tile_rows <= block.rows; top += tile_rows) {
    multiply_strip<FloatTerms, 1>(block, block.out + (top * block.out_stride), tile_rows,
                                  block.left.at(top, 0), panels,
                                  {block.left.at(top + tile_rows, 0), block.left.stride, tile_rows,
                                   std::min(block.depth, block.columns)});
  }
  for (; top < block.rows; top += product_block_rows) {
    const std::size_t rows = std::min(product_block_rows, block.rows - top);
    pack_left(strips, block, top, rows);
    for (std::size_t row = 0; row < rows; row += tile_rows) {
      multiply_strip<FloatTerms, tile_rows>(block, block.out + ((top + row) * block.out_stride),
                                            std::min(tile_rows, rows - row), strips + (row * block.depth),
                                            panels);
    }
  }
}

template <typename Body>
void for_blocks(const MatrixProduct& product, std::size_t block_depth, std::size_t block_columns,
                const Body& body) {
  for (std::size_t column = 0; column < product.columns; column += block_columns) {
    for (std::size_t k = 0; k < product.depth; k += block_depth) {
      MatrixProduct block =
          product.part(0, product.rows, column, std::min(block_columns, product.columns - column))
              .terms(k, std::min(block_depth, product.depth - k));
      block.adds = product.adds || k > 0;
      body(block);
    }
  }
}

inline void multiply_matrices(const MatrixProduct& product, float* scratch) {
  for_blocks(product, product_block_depth, product_block_columns, [&](const MatrixProduct& block) {
    pack_right(scratch, block);
    multiply_by_packed(block, scratch);
  });
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
