// Compiles the inference kernels once for each instruction set, and picks a set at run time.

#include "cpu/kernels/inference_kernels.h"

// The baseline, AVX2, AVX-512, and AVX-512 with VNNI. Vectors are kept in arrays, so their size must be
// fixed.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | HWY_RVV)

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/kernels/inference_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/kernels/float_product-inl.h"
#include "cpu/kernels/forward_rows-inl.h"
#include "cpu/kernels/integer_product-inl.h"
#include "cpu/kernels/logits-inl.h"
#include "cpu/kernels/row_attention-inl.h"

HWY_BEFORE_NAMESPACE();
namespace verto::cpu::HWY_NAMESPACE {

const InferenceKernels* inference_table() {
  static constexpr InferenceKernels table{.float32 = arithmetic_of<FloatProduct>(),
                                          .int8 = arithmetic_of<IntegerProduct>(),
                                          .int8_by_quads = arithmetic_of<ProductByQuads>(),
                                          .normalize = normalize_row,
                                          .rms_normalize = rms_normalize_row,
                                          .multiply = multiply,
                                          .relu = relu_row,
                                          .gelu = gated_row<NormalGate>,
                                          .swish = gated_row<LogisticGate>,
                                          .gelu_tanh = gated_row<TanhGate>,
                                          .attend = attend_row,
                                          .summarize = summarize,
                                          .find_above = find_above,
                                          .keep_two_highest = keep_two_highest};
  return &table;
}

}  // namespace verto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace verto::cpu {

HWY_EXPORT(inference_table);

const InferenceKernels& inference_kernels() {
  return *HWY_DYNAMIC_DISPATCH(inference_table)();
}

}  // namespace verto::cpu
#endif
