#pragma once

#include "cpu/kernels/matrix_product.h"

namespace verto::cpu {

// The product of the factors rounded to bfloat16, summed in float32. It is right on any processor, but fast
// only with AVX-512 BF16. `scratch` holds product_scratch_size floats, and starts on a cache line.
void multiply_in_bfloat16(const MatrixProduct& product, float* scratch);

}  // namespace verto::cpu
