// Products of bytes. Both methods reach the same exact integers, and hand them to the same epilogue.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_INTEGER_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_INTEGER_PRODUCT_INL_H
#undef VERTO_KERNELS_INTEGER_PRODUCT_INL_H
#else
#define VERTO_KERNELS_INTEGER_PRODUCT_INL_H
#endif

#include "cpu/kernels/integer_columns-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

using Halves = hn::Repartition<std::int16_t, Floats>;
using SignedBytes = hn::Repartition<std::int8_t, Floats>;
using UnsignedBytes = hn::Repartition<std::uint8_t, Floats>;

template <std::size_t Rows>
using IntegerSums = std::array<WordVector, Rows * panel_vectors>;

// Walks a tile and a panel, a group at a time.
class IntegerOperands : IntegerLayout {
 public:
  explicit HWY_INLINE IntegerOperands(const TileProduct& tile)
      : inputs_(reinterpret_cast<const InputGroup*>(headers_of(tile) + tile_rows)),
        weights_(reinterpret_cast<const std::uint8_t*>(tile.panel + scales_bytes)),
        upcoming_(tile.upcoming) {}

  static HWY_INLINE const RowHeader* headers_of(const TileProduct& tile) {
    return reinterpret_cast<const RowHeader*>(tile.tile);
  }

  [[nodiscard]] HWY_INLINE auto inputs(std::size_t row, std::size_t quad) const {
    return hn::BitCast(SignedBytes(), hn::Set(Words(), inputs_[row].quads[quad]));
  }
  [[nodiscard]] HWY_INLINE auto lane_starts(std::size_t row) const {
    return hn::BitCast(Halves(), hn::Set(Words(), inputs_[row].lane_starts));
  }
  [[nodiscard]] HWY_INLINE auto weights(std::size_t part, std::size_t quad) const {
    return hn::Load(UnsignedBytes(), weights_ + (quad * quad_bytes) + (part * panel_lanes * 4));
  }

  HWY_INLINE void next_group() {
    constexpr std::size_t bytes = group_quads * quad_bytes;
    for (std::size_t at = 0; at < bytes; at += lines_per_prefetch * cache_line) hwy::Prefetch(upcoming_ + at);
    inputs_ += tile_rows;
    weights_ += bytes;
    upcoming_ += bytes;
  }

 private:
  const InputGroup* inputs_;
  const std::uint8_t* weights_;
  const std::byte* upcoming_;
};

template <std::size_t Rows>
HWY_INLINE void write_scaled(const PackedProduct& product, const TileProduct& tile,
                             const IntegerSums<Rows>& sums) {
  const auto* column_scales = reinterpret_cast<const float*>(tile.panel);
#pragma GCC unroll 16
  for (std::size_t index = 0; index < sums.size(); ++index) {
    const std::size_t row = index / panel_vectors;
    const std::size_t part = index % panel_vectors;
    const Vector sum =
        hn::Mul(hn::ConvertTo(Floats(), sums[index]), splat(IntegerOperands::headers_of(tile)[row].scale));
    tile.write(product, row, part,
               hn::MulAdd(sum, hn::Load(Floats(), column_scales + (part * panel_lanes)), tile.bias_of(part)));
  }
}

// Makes the compiler finish a sum here. GCC would otherwise regroup a run of additions into a tree, whose
// terms do not fit the registers.
template <typename Sum>
HWY_INLINE void settle([[maybe_unused]] Sum& sum) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR
  asm("" : "+v"(sum.raw));
#endif
}

// For processors that multiply pairs of bytes into 16 bits.
struct ProductByPairs : IntegerColumns {
  template <std::size_t Rows>
  static HWY_INLINE void multiply(const PackedProduct& product, const TileProduct& tile) {
    IntegerOperands operands(tile);
    IntegerSums<Rows> sums;
#pragma GCC unroll 16
    for (WordVector& sum : sums) sum = hn::Zero(Words());
    for (std::size_t left = groups(product.depth); left > 0; --left, operands.next_group()) {
      std::array<hn::Vec<Halves>, Rows * panel_vectors> lanes;
#pragma GCC unroll 16
      for (std::size_t index = 0; index < lanes.size(); ++index)
        lanes[index] = operands.lane_starts(index / panel_vectors);
#pragma GCC unroll 8
      for (std::size_t quad = 0; quad < group_quads; ++quad) {
#pragma GCC unroll 16
        for (std::size_t index = 0; index < lanes.size(); ++index) {
          lanes[index] = hn::Add(lanes[index], hn::SatWidenMulPairwiseAdd(
                                                   Halves(), operands.weights(index % panel_vectors, quad),
                                                   operands.inputs(index / panel_vectors, quad)));
          settle(lanes[index]);
        }
      }
#pragma GCC unroll 16
      for (std::size_t index = 0; index < lanes.size(); ++index)
        sums[index] =
            hn::Add(sums[index], hn::WidenMulPairwiseAdd(Words(), lanes[index], hn::Set(Halves(), 1)));
    }
    write_scaled<Rows>(product, tile, sums);
  }
};

// With the intrinsic, GCC copies each sum to another register and back around every instruction.
HWY_INLINE void add_quads(WordVector& sum, hn::Vec<UnsignedBytes> weights, hn::Vec<SignedBytes> inputs) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(weights.raw), "v"(inputs.raw));
#else
  sum = hn::SumOfMulQuadAccumulate(Words(), weights, inputs, sum);
#endif
}

// For processors that multiply four bytes into 32 bits.
struct ProductByQuads : IntegerColumns {
  template <std::size_t Rows>
  static HWY_INLINE void multiply(const PackedProduct& product, const TileProduct& tile) {
    IntegerOperands operands(tile);
    IntegerSums<Rows> sums;
#pragma GCC unroll 16
    for (std::size_t index = 0; index < sums.size(); ++index)
      sums[index] = hn::Set(Words(), IntegerOperands::headers_of(tile)[index / panel_vectors].start);
    for (std::size_t left = groups(product.depth); left > 0; --left, operands.next_group()) {
      for (std::size_t quad = 0; quad < group_quads; ++quad) {
#pragma GCC unroll 16
        for (std::size_t index = 0; index < sums.size(); ++index) {
          add_quads(sums[index], operands.weights(index % panel_vectors, quad),
                    operands.inputs(index / panel_vectors, quad));
        }
      }
    }
    write_scaled<Rows>(product, tile, sums);
  }
};

using IntegerProduct =
    std::conditional_t<HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL, ProductByQuads, ProductByPairs>;

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
