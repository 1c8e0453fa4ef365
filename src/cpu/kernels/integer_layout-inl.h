// Rounding weights and inputs to bytes, in the layout that the integer products read.
//
// An input is a signed byte within 127 of zero. A weight lies within 64 of zero, and is stored with 64 added,
// since processors multiply an unsigned byte by a signed one. Two such products sum to at most 32,512, so
// the instruction that adds them in 16 bits never saturates.
//
// The depth is cut into groups. Within a group, each column has two 16-bit lanes, which sum the first and
// the second pair of every four products. A column's scale is chosen so that the weights of any one lane
// total at most 258 in magnitude: its true sum then fits 16 bits, whatever the inputs. The lane starts from
// minus 64 times the sum of its inputs, and wraps freely on the way to that exact value. Widening once a
// group, instead of once a multiplication, halves the work for the processor's multipliers.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_INTEGER_LAYOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_INTEGER_LAYOUT_INL_H
#undef VERTO_KERNELS_INTEGER_LAYOUT_INL_H
#else
#define VERTO_KERNELS_INTEGER_LAYOUT_INL_H
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "cpu/kernels/packed_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

using Words = hn::RebindToSigned<Floats>;
using WordVector = hn::Vec<Words>;

inline constexpr std::size_t group_depth = 32;
inline constexpr std::size_t group_quads = group_depth / 4;
inline constexpr int largest_input = 127;
inline constexpr int largest_weight = 64;
// Less a half for each weight, which rounding may add.
inline constexpr int largest_lane_total = (32767 / largest_input) - static_cast<int>(group_depth / 4);

// Infinite or not a number if any value is, which then reaches the result through the scale.
HWY_INLINE float largest_magnitude(const float* values, std::size_t size) {
  WordVector bits = hn::Zero(Words());
  for_vectors(size, [&](auto part)
                        HWY_ATTR { bits = hn::Max(bits, hn::BitCast(Words(), hn::Abs(part.load(values)))); });
  return std::bit_cast<float>(hn::ReduceMax(Words(), bits));
}

// Values too small for their scale to have a reciprocal are rounded to zero.
HWY_INLINE float reciprocal_of(float scale) {
  return std::isnormal(scale) ? 1 / scale : 0;
}

// Calls `body(index, values)` for each group. The last is filled out with zeros.
template <typename Body>
HWY_INLINE HWY_FLATTEN void for_groups(const float* values, std::size_t depth, const Body& body) {
  const std::size_t whole = depth / group_depth;
  for (std::size_t group = 0; group < whole; ++group) body(group, values + (group * group_depth));
  if (depth % group_depth == 0) return;
  std::array<float, group_depth> padded{};
  std::copy(values + (whole * group_depth), values + depth, padded.begin());
  body(whole, padded.data());
}

// A tile is a RowHeader for each row, then [groups, tile_rows] of InputGroup.
// A panel is a line or two of column scales, then [groups * group_quads, panel_columns, 4] bytes.
struct IntegerLayout {
  static constexpr std::size_t tile_rows = HWY_REGISTERS / 4;

  struct RowHeader {
    float scale;
    std::int32_t start;  // of a sum over the whole depth: minus 64 times the sum of the inputs
  };
  struct InputGroup {
    std::array<std::int32_t, group_quads> quads;  // four inputs each
    std::int32_t lane_starts;                     // two 16-bit halves
  };

  static constexpr std::size_t scales_bytes = hwy::RoundUpTo(panel_columns * sizeof(float), cache_line);
  static constexpr std::size_t quad_bytes = panel_columns * 4;

  static std::size_t groups(std::size_t depth) { return hwy::DivCeil(depth, group_depth); }
  static std::size_t panel_bytes(std::size_t depth) {
    return scales_bytes + (groups(depth) * group_quads * quad_bytes);
  }
  static std::size_t tile_bytes(std::size_t depth) {
    return hwy::RoundUpTo(tile_rows * (sizeof(RowHeader) + (groups(depth) * sizeof(InputGroup))), cache_line);
  }

  static float weight_scale(const float* weights, std::size_t depth) {
    const hn::FixedTag<float, 4> quad;
    auto totals = hn::Zero(quad);
    for_groups(weights, depth, [&](std::size_t, const float* values) HWY_ATTR {
      auto sum = hn::Zero(quad);
      for (std::size_t k = 0; k < group_depth; k += 4)
        sum = hn::Add(sum, hn::Abs(hn::LoadU(quad, values + k)));
      totals = hn::Max(totals, hn::Add(sum, hn::Reverse2(quad, sum)));
    });
    return std::max(largest_magnitude(weights, depth) / largest_weight,
                    hn::ReduceMax(quad, totals) / largest_lane_total);
  }

  static void pack_weights(std::byte* panel, std::size_t column, const float* weights, std::size_t depth) {
    const float scale = weight_scale(weights, depth);
    reinterpret_cast<float*>(panel)[column] = scale;
    const float factor = reciprocal_of(scale);
    std::byte* quads = panel + scales_bytes + (column * 4);
    for_groups(weights, depth, [&](std::size_t group, const float* values) HWY_ATTR {
      const hn::Full128<std::uint8_t> bytes;
      std::array<std::uint8_t, group_depth> stored;
      for (std::size_t k = 0; k < group_depth; k += 16) {
        const auto rounded = hn::BitCast(bytes, sixteen_bytes(values + k, factor));
        hn::StoreU(hn::Add(rounded, hn::Set(bytes, largest_weight)), bytes, &stored[k]);
      }
      for (std::size_t quad = 0; quad < group_quads; ++quad)
        std::memcpy(quads + (((group * group_quads) + quad) * quad_bytes), &stored[4 * quad], 4);
    });
  }

  static void add_weights(float* out, const std::byte* panel, std::size_t column, float factor,
                          std::size_t depth) {
    const float scale = factor * reinterpret_cast<const float*>(panel)[column];
    const auto* quads = reinterpret_cast<const std::uint8_t*>(panel + scales_bytes + (column * 4));
    const hn::FixedTag<float, 4> floats;
    const hn::RebindToSigned<decltype(floats)> words;
    for (std::size_t k = 0; k < depth; k += 4, quads += quad_bytes) {
      const auto stored = hn::PromoteTo(words, hn::LoadU(hn::FixedTag<std::uint8_t, 4>(), quads));
      const auto weights = hn::ConvertTo(floats, hn::Sub(stored, hn::Set(words, largest_weight)));
      const std::size_t count = std::min<std::size_t>(depth - k, 4);
      hn::StoreN(hn::MulAdd(weights, hn::Set(floats, scale), hn::LoadN(floats, out + k, count)), floats,
                 out + k, count);
    }
  }

  static void pack_input(std::byte* tile, std::size_t row, const float* values, std::size_t depth) {
    const hn::Full128<std::int8_t> bytes;
    const hn::Full128<std::int16_t> halves;
    const hn::Full128<std::int32_t> words;
    auto* headers = reinterpret_cast<RowHeader*>(tile);
    auto* packed = reinterpret_cast<InputGroup*>(headers + tile_rows) + row;
    const float scale = largest_magnitude(values, depth) / largest_input;
    const float factor = reciprocal_of(scale);
    std::int32_t total = 0;
    for_groups(values, depth, [&](std::size_t index, const float* group) HWY_ATTR {
      InputGroup& out = packed[index * tile_rows];
      auto pairs = hn::Zero(halves);
      for (std::size_t k = 0; k < group_depth; k += 16) {
        const auto rounded = sixteen_bytes(group + k, factor);
        hn::StoreU(rounded, bytes, reinterpret_cast<std::int8_t*>(out.quads.data()) + k);
        pairs = hn::Add(pairs, hn::SumsOf2(rounded));
      }
      pairs = hn::Add(pairs, hn::BitCast(halves, hn::Shuffle1032(hn::BitCast(words, pairs))));
      pairs = hn::Add(pairs, hn::BitCast(halves, hn::Shuffle2301(hn::BitCast(words, pairs))));
      out.lane_starts = hn::GetLane(hn::BitCast(words, hn::Mul(pairs, hn::Set(halves, -largest_weight))));
      total += hn::GetLane(hn::SumsOf2(pairs));
    });
    headers[row] = {scale, -largest_weight * total};
  }

 private:
  static HWY_INLINE hn::Vec<hn::Full128<std::int8_t>> sixteen_bytes(const float* values, float factor) {
    const hn::FixedTag<float, 4> quad;
    const auto rounded = [&](std::size_t k) HWY_ATTR {
      return hn::NearestInt(hn::Mul(hn::LoadU(quad, values + k), hn::Set(quad, factor)));
    };
    const hn::Full128<std::int16_t> halves;
    return hn::OrderedDemote2To(hn::Full128<std::int8_t>(),
                                hn::OrderedDemote2To(halves, rounded(0), rounded(4)),
                                hn::OrderedDemote2To(halves, rounded(8), rounded(12)));
  }
};

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
