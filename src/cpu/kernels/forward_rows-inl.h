// Normalization and activations for inference, which keeps nothing for a backward pass.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_FORWARD_ROWS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_FORWARD_ROWS_INL_H
#undef VERTO_KERNELS_FORWARD_ROWS_INL_H
#else
#define VERTO_KERNELS_FORWARD_ROWS_INL_H
#endif

#include <cmath>

#include "cpu/kernels/elementwise-inl.h"
#include "cpu/kernels/normalization-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

inline void normalize_row(float* out, const float* in, const float* gain, const float* bias, float epsilon,
                          std::size_t size) {
  // `out` holds each standardized value only until the result replaces it.
  float inverse_deviation = 0;
  normalize(out, in, gain, bias, epsilon, {out, &inverse_deviation}, size);
}

inline void rms_normalize_row(float* out, const float* in, const float* gain, float epsilon,
                              std::size_t size) {
  Vector squares = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR { squares = hn::MulAdd(part.load(in), part.load(in), squares); });
  const Vector scale = splat(1 / std::sqrt((sum_of(squares) / static_cast<float>(size)) + epsilon));
  for_vectors(size, [&](auto part) HWY_ATTR {
    part.store(hn::Mul(hn::Mul(part.load(in), scale), part.load(gain)), out);
  });
}

inline void relu_row(float* values, std::size_t size) {
  // Unlike a maximum, this lets a value that is not a number through.
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector x = part.load(values);
    part.store(hn::IfThenZeroElse(hn::Lt(x, splat(0)), x), values);
  });
}

template <typename Gate>
void gated_row(float* values, std::size_t size) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector x = part.load(values);
    Vector gate = splat(0);
    Vector unused_slope = splat(0);
    Gate()(x, gate, unused_slope);
    part.store(hn::Mul(x, gate), values);
  });
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
