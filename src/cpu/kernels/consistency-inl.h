// The loss of one token over two dropout passes, with its gradient, in three sweeps over both rows of logits.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_CONSISTENCY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_CONSISTENCY_INL_H
#undef VERTO_KERNELS_CONSISTENCY_INL_H
#else
#define VERTO_KERNELS_CONSISTENCY_INL_H
#endif

#include <cmath>

#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

// A row that has been replaced by e^(logits + bias - their maximum).
struct PoweredRow {
  float total = 0;
  float mean_gap = 0;  // under the row's distribution
  float loss = 0;
};

HWY_INLINE PoweredRow to_powers(float* logits, const float* bias, float maximum, const float* gaps,
                                std::size_t token, std::size_t size) {
  const float below_maximum = maximum - (logits[token] + bias[token]);
  Vector total = splat(0);
  Vector gap = splat(0);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector biased = hn::Add(part.load(logits), part.load(bias));
    const Vector power = part.or_else(exp_of_negative(hn::Sub(biased, splat(maximum))), splat(0));
    part.store(power, logits);
    total = hn::Add(total, power);
    gap = hn::MulAdd(power, part.load(gaps), gap);
  });
  return {sum_of(total), sum_of(gap) / sum_of(total), below_maximum + std::log(sum_of(total))};
}

// With p and q the two distributions and g the first logits less the second, KL(p|q) + KL(q|p) is the mean of
// g under p less its mean under q. Its gradient by the first logits is p (g - the mean under p) + p - q.
inline float consistent_cross_entropy(float* logits, const float* bias, SmoothedTarget target, float weight,
                                      float consistency, float* gaps, std::size_t size) {
  float* first = logits;
  float* second = logits + size;
  Vector first_top = splat(minus_infinity);
  Vector second_top = splat(minus_infinity);
  for_vectors(size, [&](auto part) HWY_ATTR {
    part.store(hn::Sub(part.load(first), part.load(second)), gaps);
    const Vector biases = part.or_else(part.load(bias), splat(minus_infinity));
    first_top = hn::Max(first_top, hn::Add(part.load(first), biases));
    second_top = hn::Max(second_top, hn::Add(part.load(second), biases));
  });
  const PoweredRow one = to_powers(first, bias, hn::ReduceMax(Floats(), first_top), gaps, target.token, size);
  const PoweredRow two =
      to_powers(second, bias, hn::ReduceMax(Floats(), second_top), gaps, target.token, size);

  const float half = weight / 2;
  const Vector first_scale = splat(half / one.total);
  const Vector second_scale = splat(half / two.total);
  const Vector first_offset = splat(1 - one.mean_gap);
  const Vector second_offset = splat(1 + two.mean_gap);
  const Vector even_share = splat(half * target.even_share);
  const Vector pull = splat(consistency);
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector p = hn::Mul(part.load(first), first_scale);
    const Vector q = hn::Mul(part.load(second), second_scale);
    const Vector gap = part.load(gaps);
    const Vector share = hn::IfThenElseZero(hn::Gt(part.load(bias), splat(minus_infinity)), even_share);
    part.store(hn::MulAdd(pull, hn::MulSub(p, hn::Add(first_offset, gap), q), hn::Sub(p, share)), first);
    part.store(hn::MulAdd(pull, hn::MulSub(q, hn::Sub(second_offset, gap), p), hn::Sub(q, share)), second);
  });
  first[target.token] -= half * target.at_target;
  second[target.token] -= half * target.at_target;
  return (one.loss + two.loss) / 2;
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
