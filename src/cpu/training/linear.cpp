#include "cpu/training/linear.h"

namespace verto::cpu {

namespace {

// The rows that belong to one of the projections that a weight stacks.
Matrix rows_of_part(Matrix matrix, std::int64_t index, std::int64_t parts) {
  return matrix.slice(index * (matrix.rows / parts), matrix.rows / parts);
}

// [tokens, parts * rank]. It costs so little that the backward pass computes it again.
Matrix project_down(Context& context, const model::Adapter& adapter, Matrix input) {
  const Matrix low = context.low_rank.resize(input.rows, context.weight(adapter.down).rows);
  context.multiplier.forward(low, input, context.weight(adapter.down));
  return low;
}

// Returns the gradient of what project_down gives.
Matrix adapter_backward(Context& context, const model::Adapter& adapter, Matrix output_gradient,
                        Matrix input) {
  const Multiplier& multiplier = context.multiplier;
  const Matrix low = project_down(context, adapter, input);
  for (std::int64_t index = 0, parts = adapter.parts; index < parts; ++index) {
    const Matrix incoming = output_gradient.part(index, parts);
    multiplier.add_weight_gradient(rows_of_part(context.gradient(adapter.up), index, parts), incoming,
                                   low.part(index, parts));
    multiplier.backward(low.part(index, parts), Write::replace, incoming,
                        rows_of_part(context.weight(adapter.up), index, parts));
  }
  multiplier.add_weight_gradient(context.gradient(adapter.down), low, input);
  return low;
}

Matrix last_columns(Matrix matrix, std::int64_t count) {
  return matrix.slice_columns(matrix.columns - count, count);
}

}  // namespace

void apply_weight(Context& context, model::TensorSlot slot, Matrix output, Matrix input) {
  const model::TensorSpec& spec = context.table.tensors[slot];
  context.multiplier.forward(output, input, context.weight(slot));
  if (spec.new_rows) {
    const Matrix update = context.weight(*spec.new_rows);
    context.multiplier.forward(last_columns(output, update.rows), input, update, Write::add);
  }
  if (!spec.adapter) return;
  const Matrix low = project_down(context, *spec.adapter, input);
  for (std::int64_t index = 0, parts = spec.adapter->parts; index < parts; ++index) {
    context.multiplier.forward(output.part(index, parts), low.part(index, parts),
                               rows_of_part(context.weight(spec.adapter->up), index, parts), Write::add);
  }
}

void apply_weight_backward(Context& context, model::TensorSlot slot, Matrix input_gradient, Write write,
                           Matrix output_gradient, Matrix input) {
  const model::TensorSpec& spec = context.table.tensors[slot];
  const Multiplier& multiplier = context.multiplier;
  if (context.trains(slot)) multiplier.add_weight_gradient(context.gradient(slot), output_gradient, input);
  // An update is one more linear map, whose output's gradient is this.
  Matrix through_update;
  if (spec.adapter) through_update = adapter_backward(context, *spec.adapter, output_gradient, input);
  if (spec.new_rows) {
    through_update = last_columns(output_gradient, context.weight(*spec.new_rows).rows);
    multiplier.add_weight_gradient(context.gradient(*spec.new_rows), through_update, input);
  }
  if (input_gradient.data == nullptr) return;
  multiplier.backward(input_gradient, write, output_gradient, context.weight(slot));
  if (const auto update = spec.adapter ? spec.adapter->down : spec.new_rows)
    multiplier.backward(input_gradient, Write::add, through_update, context.weight(*update));
}

void project(Context& context, const model::Linear& slots, Matrix output, Matrix input) {
  apply_weight(context, slots.weight, output, input);
  if (!slots.bias) return;
  const float* bias = context.bias(slots.bias);
  context.runtime.for_rows(output.rows, [&](std::int64_t row) {
    context.kernel.add_scaled(output.row(row), bias, 1, output.columns);
  });
}

void project_backward(Context& context, const model::Linear& slots, Matrix input_gradient, Write write,
                      Matrix output_gradient, Matrix input) {
  if (context.trains(slots.bias)) {
    context.sum_over_rows(output_gradient.rows, output_gradient.columns, {slots.bias},
                          [&](std::int64_t row, Matrix sums) {
                            context.kernel.add_scaled(sums.data, output_gradient.row(row), 1, sums.columns);
                          });
  }
  apply_weight_backward(context, slots.weight, input_gradient, write, output_gradient, input);
}

}  // namespace verto::cpu
