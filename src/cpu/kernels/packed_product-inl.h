// What all products with packed weights share: the order of tiles, and what is done with their sums.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_PACKED_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_PACKED_PRODUCT_INL_H
#undef VERTO_KERNELS_PACKED_PRODUCT_INL_H
#else
#define VERTO_KERNELS_PACKED_PRODUCT_INL_H
#endif

#include <hwy/cache_control.h>

#include <array>

#include "cpu/kernels/inference_kernels.h"
#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

inline constexpr std::size_t panel_vectors = 2;
inline constexpr std::size_t panel_lanes = hn::MaxLanes(Floats());
inline constexpr std::size_t panel_columns = panel_vectors * panel_lanes;
static_assert(widest_panel % panel_columns == 0);

inline constexpr std::size_t cache_line = 64;
// A tile asks for one of each so many lines of the next panel, and the tiles after it ask for the others.
inline constexpr std::size_t lines_per_prefetch = 8;

// One tile of inputs against one panel of weights.
struct TileProduct {
  const std::byte* tile;
  const std::byte* panel;
  const std::byte* upcoming;  // what to prefetch, at the panel's pace
  const float* bias;
  float* out;

  HWY_INLINE void write(const PackedProduct& product, std::size_t row, std::size_t part,
                        Vector biased) const {
    float* at = out + (row * product.out_stride) + (part * panel_lanes);
    hn::StoreU(product.adds ? hn::Add(biased, hn::LoadU(Floats(), at)) : biased, Floats(), at);
  }
  [[nodiscard]] HWY_INLINE Vector bias_of(std::size_t part) const {
    return hn::LoadU(Floats(), bias + (part * panel_lanes));
  }
};

template <typename Method, std::size_t Rows = Method::tile_rows>
HWY_INLINE void multiply_rows(const PackedProduct& product, const TileProduct& tile, std::size_t rows) {
  if (rows >= Rows) {
    Method::template multiply<Rows>(product, tile);
  } else if constexpr (Rows > 1) {
    multiply_rows<Method, Rows - 1>(product, tile, rows);
  }
}

// A panel stays in the nearest cache while every tile passes over it, so weights are read from memory once.
template <typename Method>
void multiply_packed(const PackedProduct& product) {
  const std::size_t panel_bytes = Method::panel_bytes(product.depth);
  const std::size_t tile_bytes = Method::tile_bytes(product.depth);
  for (std::size_t index = 0; index < product.panels; ++index) {
    const std::byte* panel = product.weights + (index * panel_bytes);
    for (std::size_t tile = 0, row = 0; row < product.rows; ++tile, row += Method::tile_rows) {
      multiply_rows<Method>(product,
                            {.tile = product.inputs + (tile * tile_bytes),
                             .panel = panel,
                             .upcoming = panel + panel_bytes + (tile % lines_per_prefetch * cache_line),
                             .bias = product.bias + (index * panel_columns),
                             .out = product.out + (row * product.out_stride) + (index * panel_columns)},
                            product.rows - row);
    }
  }
}

template <typename Method>
constexpr Arithmetic arithmetic_of() {
  return {.panel_columns = panel_columns,
          .tile_rows = Method::tile_rows,
          .panel_bytes = Method::panel_bytes,
          .tile_bytes = Method::tile_bytes,
          .pack_weights = Method::pack_weights,
          .add_weights = Method::add_weights,
          .pack_input = Method::pack_input,
          .multiply = multiply_packed<Method>,
          .column_bytes = Method::column_bytes,
          .copy_column = Method::copy_column,
          .multiply_listed = Method::multiply_listed};
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
