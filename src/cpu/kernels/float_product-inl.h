// Products with packed float32 weights.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_FLOAT_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_FLOAT_PRODUCT_INL_H
#undef VERTO_KERNELS_FLOAT_PRODUCT_INL_H
#else
#define VERTO_KERNELS_FLOAT_PRODUCT_INL_H
#endif

#include <algorithm>

#include "cpu/kernels/packed_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

// A panel is [depth, panel_columns], and a tile is plain rows.
struct FloatProduct {
  static constexpr std::size_t tile_rows = 6;
  static constexpr std::size_t depth_step = lines_per_prefetch * cache_line / sizeof(float) / panel_columns;

  static std::size_t padded(std::size_t depth) { return hwy::RoundUpTo(depth, depth_step); }
  // A spare line keeps rows of a round length out of each other's cache sets.
  static std::size_t row_stride(std::size_t depth) { return hwy::RoundUpTo(padded(depth), 16) + 16; }

  static std::size_t panel_bytes(std::size_t depth) { return padded(depth) * panel_columns * sizeof(float); }
  static std::size_t tile_bytes(std::size_t depth) { return tile_rows * row_stride(depth) * sizeof(float); }

  static void pack_weights(std::byte* panel, std::size_t column, const float* weights, std::size_t depth) {
    auto* packed = reinterpret_cast<float*>(panel) + column;
    for (std::size_t k = 0; k < depth; ++k) packed[k * panel_columns] = weights[k];
  }

  static void add_weights(float* out, const std::byte* panel, std::size_t column, float factor,
                          std::size_t depth) {
    const float* packed = reinterpret_cast<const float*>(panel) + column;
    for (std::size_t k = 0; k < depth; ++k) out[k] += factor * packed[k * panel_columns];
  }

  static void pack_input(std::byte* tile, std::size_t row, const float* values, std::size_t depth) {
    float* packed = reinterpret_cast<float*>(tile) + (row * row_stride(depth));
    std::fill(std::copy_n(values, depth, packed), packed + padded(depth), 0.0F);
  }

  // A lone column is its weights, and then its bias.
  static std::size_t column_bytes(std::size_t depth) { return (depth + 1) * sizeof(float); }

  static void copy_column(std::byte* out, const std::byte* panel, std::size_t column, float bias,
                          std::size_t depth) {
    auto* values = reinterpret_cast<float*>(out);
    *std::fill_n(values, depth, 0.0F) = bias;
    add_weights(values, panel, column, 1, depth);
  }

  static void multiply_listed(const ListedProduct& product) {
    for (std::size_t index = 0; index < product.count; ++index) {
      const auto* weights = reinterpret_cast<const float*>(
          product.columns + (product.listed[index] * column_bytes(product.depth)));
      Vector sum = splat(0);
      for_vectors(product.depth, [&](auto part) HWY_ATTR {
        sum = hn::MulAdd(part.load(product.input), part.load(weights), sum);
      });
      product.out[index] = sum_of(sum) + weights[product.depth];
    }
  }

  template <std::size_t Rows>
  static HWY_INLINE void multiply(const PackedProduct& product, const TileProduct& tile) {
    const auto* inputs = reinterpret_cast<const float*>(tile.tile);
    const auto* weights = reinterpret_cast<const float*>(tile.panel);
    const std::byte* upcoming = tile.upcoming;
    const std::size_t stride = row_stride(product.depth);
    std::array<Vector, Rows * panel_vectors> sums;
#pragma GCC unroll 12
    for (std::size_t index = 0; index < sums.size(); ++index)
      sums[index] = tile.bias_of(index % panel_vectors);

    for (const float* end = inputs + padded(product.depth); inputs < end;) {
      hwy::Prefetch(upcoming);
      upcoming += lines_per_prefetch * cache_line;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < depth_step; ++k, ++inputs, weights += panel_columns) {
#pragma GCC unroll 12
        for (std::size_t index = 0; index < sums.size(); ++index) {
          sums[index] =
              hn::MulAdd(splat(inputs[index / panel_vectors * stride]),
                         hn::Load(Floats(), weights + (index % panel_vectors * panel_lanes)), sums[index]);
        }
      }
    }
#pragma GCC unroll 12
    for (std::size_t index = 0; index < sums.size(); ++index)
      tile.write(product, index / panel_vectors, index % panel_vectors, sums[index]);
  }
};

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
