// Sums, dropout and activations.

// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(VERTO_KERNELS_ELEMENTWISE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef VERTO_KERNELS_ELEMENTWISE_INL_H
#undef VERTO_KERNELS_ELEMENTWISE_INL_H
#else
#define VERTO_KERNELS_ELEMENTWISE_INL_H
#endif

#include "cpu/kernels/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

inline void add_scaled(float* sum, const float* values, float scale, std::size_t size) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    part.store(hn::MulAdd(part.load(values), splat(scale), part.load(sum)), sum);
  });
}

inline void multiply(float* values, const float* factors, std::size_t size) {
  for_vectors(
      size, [&](auto part) HWY_ATTR { part.store(hn::Mul(part.load(values), part.load(factors)), values); });
}

inline void drop(float* out, const float* in, RowMask mask, std::size_t size) {
  for_vectors(
      size, [&](auto part) HWY_ATTR { part.store(hn::Mul(part.load(in), mask_at(mask, part.column)), out); });
}

inline void add_dropped(float* stream, const float* branch, const float* bias, RowMask mask,
                        std::size_t size) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector biased = hn::Add(part.load(branch), part.load(bias));
    part.store(hn::MulAdd(biased, mask_at(mask, part.column), part.load(stream)), stream);
  });
}

inline void relu(float* values, const float* bias, RowMask mask, std::size_t size) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector active = hn::ZeroIfNegative(hn::Add(part.load(values), part.load(bias)));
    part.store(hn::Mul(active, mask_at(mask, part.column)), values);
  });
}

inline void relu_backward(float* gradient, const float* output, float scale, std::size_t size) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    const auto passed = hn::Gt(part.load(output), splat(0));
    part.store(hn::IfThenElseZero(passed, hn::Mul(part.load(gradient), splat(scale))), gradient);
  });
}

// For an activation x * gate(x). `gate_of(x, gate, gate_slope)` gives the gate and its derivative.
template <typename Gate>
HWY_INLINE void gated(float* values, const float* bias, RowMask mask, float* slope, std::size_t size,
                      const Gate& gate_of) {
  for_vectors(size, [&](auto part) HWY_ATTR {
    const Vector x = hn::Add(part.load(values), part.load(bias));
    Vector gate = splat(0);
    Vector gate_slope = splat(0);
    gate_of(x, gate, gate_slope);
    const Vector kept = mask_at(mask, part.column);
    part.store(hn::Mul(hn::Mul(x, gate), kept), values);
    part.store(hn::Mul(hn::MulAdd(x, gate_slope, gate), kept), slope);
  });
}

struct NormalGate {
  HWY_INLINE void operator()(Vector x, Vector& gate, Vector& density) const {
    // The normal distribution's tail by Abramowitz and Stegun's formula 26.2.17, good to 1e-7.
    density = hn::Mul(splat(0.39894228F), exp_of_negative(hn::Mul(hn::Mul(x, x), splat(-0.5F))));
    const Vector t = hn::Div(splat(1), hn::MulAdd(hn::Abs(x), splat(0.2316419F), splat(1)));
    Vector series = splat(1.330274429F);
    for (const float coefficient : {-1.821255978F, 1.781477937F, -0.356563782F, 0.319381530F, 0.0F}) {
      series = hn::MulAdd(series, t, splat(coefficient));
    }
    const Vector tail = hn::Mul(density, series);
    gate = hn::IfThenElse(hn::Lt(x, splat(0)), tail, hn::Sub(splat(1), tail));
  }
};

struct LogisticGate {
  HWY_INLINE void operator()(Vector x, Vector& gate, Vector& gate_slope) const {
    const Vector power = exp_of_negative(hn::Neg(hn::Abs(x)));
    gate = hn::Div(hn::IfThenElse(hn::Lt(x, splat(0)), power, splat(1)), hn::Add(splat(1), power));
    gate_slope = hn::NegMulAdd(gate, gate, gate);
  }
};

// GELU's approximation by tanh, which is the logistic function of a cubic.
struct TanhGate {
  HWY_INLINE void operator()(Vector x, Vector& gate, Vector& gate_slope) const {
    constexpr float linear = 1.5957691216F;
    constexpr float cubic = linear * 0.044715F;
    const Vector square = hn::Mul(x, x);
    LogisticGate()(hn::Mul(x, hn::MulAdd(square, splat(cubic), splat(linear))), gate, gate_slope);
    gate_slope = hn::Mul(gate_slope, hn::MulAdd(square, splat(3 * cubic), splat(linear)));
  }
};

inline void gelu_tanh(float* values, const float* bias, RowMask mask, float* slope, std::size_t size) {
  gated(values, bias, mask, slope, size, TanhGate());
}

inline void gelu(float* values, const float* bias, RowMask mask, float* slope, std::size_t size) {
  gated(values, bias, mask, slope, size, NormalGate());
}

inline void swish(float* values, const float* bias, RowMask mask, float* slope, std::size_t size) {
  gated(values, bias, mask, slope, size, LogisticGate());
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
