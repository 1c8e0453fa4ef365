#pragma once

#include "cpu/training/context.h"

namespace verto::cpu {

// output = input weight^T, with whatever a tuning adds to that weight.
void apply_weight(Context& context, model::TensorSlot slot, Matrix output, Matrix input);
// Adds to the gradient of whatever is trained of the weight. `input_gradient` may be `input`, or empty if
// unwanted.
void apply_weight_backward(Context& context, model::TensorSlot slot, Matrix input_gradient, Write write,
                           Matrix output_gradient, Matrix input);

// The same with a bias.
void project(Context& context, const model::Linear& slots, Matrix output, Matrix input);
void project_backward(Context& context, const model::Linear& slots, Matrix input_gradient, Write write,
                      Matrix output_gradient, Matrix input);

}  // namespace verto::cpu
