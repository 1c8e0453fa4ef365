#pragma once

#include "libtorch/cpu/matrix.h"

namespace verto::cpu {

enum class Products { libtorch, kernels };

// Who multiplies matrices: Verto's kernels on AMD processors, where they beat LibTorch's MKL, and LibTorch
// elsewhere. It goes by the processor and not by a timing, so that a resumed run computes the same bits.
Products& products();

enum class Write { replace, add };

// The three products of a linear map whose weight is [out, in].
void multiply_forward(Matrix output, Matrix input, Matrix weight);
void multiply_backward(Matrix input_gradient, Write write, Matrix output_gradient, Matrix weight);
void add_weight_gradient(Matrix weight_gradient, Matrix output_gradient, Matrix input);

}  // namespace verto::cpu
