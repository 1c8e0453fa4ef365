#pragma once

#include "cpu/training/runtime.h"

namespace verto::libtorch {

// Whether LibTorch's MKL multiplies faster than Verto's kernels, which is so on all but AMD's processors. It
// goes by the processor and not by a timing, so that a resumed run computes the same bits.
bool libtorch_multiplies_faster();

// LibTorch's threads, and its matrix products if wanted, for the hand-written pass.
cpu::Runtime lend_runtime(bool with_products = libtorch_multiplies_faster());

}  // namespace verto::libtorch
