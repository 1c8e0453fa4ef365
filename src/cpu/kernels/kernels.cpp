// Compiles the kernels once for each instruction set, and picks a set at run time.

#include "cpu/kernels/kernels.h"

// The baseline, AVX2 and AVX-512 are enough: the sets in between add nothing for float32. The kernels
// keep vectors in arrays, which rules out the sets whose vectors have no fixed size.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/attention-inl.h"
#include "cpu/kernels/consistency-inl.h"
#include "cpu/kernels/cross_entropy-inl.h"
#include "cpu/kernels/elementwise-inl.h"
#include "cpu/kernels/matrix_product-inl.h"
#include "cpu/kernels/normalization-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

const Kernels* kernel_table() {
  static constexpr Kernels table{.add_scaled = add_scaled,
                                 .multiply = multiply,
                                 .drop = drop,
                                 .add_dropped = add_dropped,
                                 .normalize = normalize,
                                 .normalize_backward = normalize_backward,
                                 .relu = relu,
                                 .gelu = gelu,
                                 .swish = swish,
                                 .gelu_tanh = gelu_tanh,
                                 .relu_backward = relu_backward,
                                 .cross_entropy = cross_entropy,
                                 .consistent_cross_entropy = consistent_cross_entropy,
                                 .multiply_matrices = multiply_matrices,
                                 .attend = attend,
                                 .attend_backward = attend_backward};
  return &table;
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verto::cpu {

HWY_EXPORT(kernel_table);

const Kernels& kernels() {
  return *HWY_DYNAMIC_DISPATCH(kernel_table)();
}

std::size_t attention_scratch_size(std::size_t queries, std::size_t keys, std::size_t head_size) {
  constexpr std::size_t most_lanes = 64;
  return hwy::RoundUpTo(keys, most_lanes) * (head_size + (2 * queries));
}

}  // namespace verto::cpu
#endif
