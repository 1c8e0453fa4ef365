#pragma once

#include "libtorch/cpu/matrix.h"
#include "model/backend_entry.h"

namespace verto::cpu {

enum class Products { libtorch, kernels };

// Who multiplies in float32: Verto's kernels on AMD processors, where they beat LibTorch's MKL, and LibTorch
// elsewhere. It goes by the processor and not by a timing, so that a resumed run computes the same bits.
Products& products();

enum class Write { replace, add };

// The three products of a linear map whose weight is [out, in]. In bfloat16, only their factors are rounded.
struct Multiplier {
  Precision precision = Precision::float32;

  void forward(Matrix output, Matrix input, Matrix weight) const;
  void backward(Matrix input_gradient, Write write, Matrix output_gradient, Matrix weight) const;
  void add_weight_gradient(Matrix weight_gradient, Matrix output_gradient, Matrix input) const;
};

}  // namespace verto::cpu
