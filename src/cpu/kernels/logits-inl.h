// What search needs of a stretch of logits, taken while it is in cache.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_LOGITS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_LOGITS_INL_H
#undef VERTO_KERNELS_LOGITS_INL_H
#else
#define VERTO_KERNELS_LOGITS_INL_H
#endif

#include "cpu/kernels/inference_kernels.h"
#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

// e^x for x <= 0, to a relative error of about 4e-6, and never below 2^-80. Not a number stays so.
HWY_INLINE Vector quick_exp(Vector x) {
  const hn::RebindToSigned<Floats> words;
  const Vector floor = splat(-80);
  const Vector unbounded = hn::Mul(x, splat(1.44269504F));
  const Vector exponent = hn::IfThenElse(hn::Lt(unbounded, floor), floor, unbounded);
  // Adding this leaves the nearest whole number, with the exponent's bias, in the lowest bits.
  const Vector shifter = splat(0x1.8p23F + 127);
  const Vector shifted = hn::Add(exponent, shifter);
  const Vector fraction = hn::Sub(exponent, hn::Sub(shifted, shifter));
  // 2^fraction, fitted on [-0.5, 0.5].
  Vector series = splat(0.00957010F);
  for (const float coefficient : {0.05591786F, 0.24024744F, 0.69312181F, 0.99999926F})
    series = hn::MulAdd(series, fraction, splat(coefficient));
  return hn::Mul(series, hn::BitCast(Floats(), hn::ShiftLeft<23>(hn::BitCast(words, shifted))));
}

inline LogitSummary summarize(const float* logits, std::size_t size) {
  // Finite, so that a stretch of banned tokens sums to nothing.
  const Vector lowest = splat(std::numeric_limits<float>::lowest());
  Vector maximum = lowest;
  for_vectors(
      size, [&](auto part) HWY_ATTR { maximum = hn::Max(maximum, part.or_else(part.load(logits), lowest)); });
  maximum = hn::MaxOfLanes(Floats(), maximum);
  Vector sum = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR {
    sum = hn::Add(sum, part.or_else(quick_exp(hn::Sub(part.load(logits), maximum)), splat(0)));
  });
  return {hn::GetLane(maximum), sum_of(sum)};
}

inline std::size_t find_above(const float* values, std::size_t from, std::size_t size, float threshold) {
  const std::size_t lanes = hn::Lanes(Floats());
  for (; from + lanes <= size; from += lanes) {
    const auto above = hn::Gt(hn::LoadU(Floats(), values + from), splat(threshold));
    if (!hn::AllFalse(Floats(), above)) return from + hn::FindKnownFirstTrue(Floats(), above);
  }
  while (from < size && !(values[from] > threshold)) ++from;
  return from;
}

inline void keep_two_highest(float* highest, float* second, const float* values, std::size_t size,
                             std::uint32_t label, std::uint32_t mask) {
  const hn::RebindToUnsigned<Floats> words;
  const Vector kept_bits = hn::BitCast(Floats(), hn::Set(words, ~mask));
  const Vector label_bits = hn::BitCast(Floats(), hn::Set(words, label));
  for (std::size_t at = 0; at < size; at += hn::Lanes(Floats())) {
    const Vector value = hn::OrAnd(label_bits, hn::LoadU(Floats(), values + at), kept_bits);
    const Vector before = hn::LoadU(Floats(), highest + at);
    hn::StoreU(hn::Max(before, value), Floats(), highest + at);
    hn::StoreU(hn::Max(hn::LoadU(Floats(), second + at), hn::Min(before, value)), Floats(), second + at);
  }
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
