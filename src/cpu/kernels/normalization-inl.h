// Layer normalization of one row.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_NORMALIZATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_NORMALIZATION_INL_H
#undef VERTO_KERNELS_NORMALIZATION_INL_H
#else
#define VERTO_KERNELS_NORMALIZATION_INL_H
#endif

#include <cmath>

#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

inline void normalize(float* out, const float* in, const float* gain, const float* bias, float epsilon,
                      const NormalizedRow& kept, std::size_t size) {
  const auto count = static_cast<float>(size);
  Vector sum = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR { sum = hn::Add(sum, part.load(in)); });
  const Vector mean = splat(kept.is_centred ? sum_of(sum) / count : 0);

  Vector squares = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector centred = part.or_else(hn::Sub(part.load(in), mean), splat(0));
    squares = hn::MulAdd(centred, centred, squares);
  });
  *kept.inverse_deviation = 1 / std::sqrt((sum_of(squares) / count) + epsilon);

  const Vector inverse_deviation = splat(*kept.inverse_deviation);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector standardized = hn::Mul(hn::Sub(part.load(in), mean), inverse_deviation);
    part.store(standardized, kept.standardized);
    part.store(hn::MulAdd(standardized, part.load(gain), part.load(bias)), out);
  });
}

inline void normalize_backward(float* gradient, const float* gain, const NormalizedRow& kept,
                               float* gain_gradient, float* bias_gradient, std::size_t size) {
  Vector sum = splat(0);
  Vector projection = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector incoming = part.load(gradient);
    const Vector standardized = part.load(kept.standardized);
    part.store(hn::MulAdd(incoming, standardized, part.load(gain_gradient)), gain_gradient);
    part.store(hn::Add(incoming, part.load(bias_gradient)), bias_gradient);
    const Vector scaled = hn::Mul(incoming, part.load(gain));
    part.store(scaled, gradient);
    sum = hn::Add(sum, scaled);
    projection = hn::MulAdd(scaled, standardized, projection);
  });

  // Standardizing is blind to the mean and to the row's own direction, so the gradient loses both.
  const Vector mean = splat(kept.is_centred ? sum_of(sum) / static_cast<float>(size) : 0);
  const Vector along_row = splat(sum_of(projection) / static_cast<float>(size));
  const Vector inverse_deviation = splat(*kept.inverse_deviation);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector centred = hn::Sub(part.load(gradient), mean);
    part.store(hn::Mul(hn::NegMulAdd(part.load(kept.standardized), along_row, centred), inverse_deviation),
               gradient);
  });
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
