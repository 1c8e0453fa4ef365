// The smoothed loss of one token and its gradient, in three sweeps over the token's logits.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_CROSS_ENTROPY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_CROSS_ENTROPY_INL_H
#undef VERTO_KERNELS_CROSS_ENTROPY_INL_H
#else
#define VERTO_KERNELS_CROSS_ENTROPY_INL_H
#endif

#include <cmath>

#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

inline float cross_entropy(float* logits, const float* bias, SmoothedTarget target, float weight,
                           std::size_t size) {
  Vector largest = splat(minus_infinity);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector biased = hn::Add(part.load(logits), part.load(bias));
    part.store(biased, logits);
    largest = hn::Max(largest, part.or_else(biased, largest));
  });
  const float maximum = hn::ReduceMax(Floats(), largest);
  const float below_maximum = maximum - logits[target.token];
  const float total = exponentiate(logits, maximum, size);

  const Vector to_probability = splat(weight / total);
  const Vector even_share = splat(weight * target.even_share);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector share = hn::IfThenElseZero(hn::Gt(part.load(bias), splat(minus_infinity)), even_share);
    part.store(hn::MulSub(part.load(logits), to_probability, share), logits);
  });
  logits[target.token] -= weight * target.at_target;
  return below_maximum + std::log(total);
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
