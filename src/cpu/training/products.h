#pragma once

#include "cpu/training/matrix.h"
#include "cpu/training/runtime.h"
#include "model/backend_entry.h"

namespace verto::cpu {

enum class Write { replace, add };

// The three products of a linear map whose weight is [out, in]. In bfloat16, only their factors are rounded.
struct Multiplier {
  Runtime runtime;
  model::Precision precision = model::Precision::float32;

  void forward(Matrix output, Matrix input, Matrix weight, Write write = Write::replace) const;
  void backward(Matrix input_gradient, Write write, Matrix output_gradient, Matrix weight) const;
  void add_weight_gradient(Matrix weight_gradient, Matrix output_gradient, Matrix input) const;
};

}  // namespace verto::cpu
