#include "cpu/training/products.h"

#include <algorithm>

#include "cpu/kernels/bfloat_product.h"
#include "cpu/kernels/kernels.h"

namespace verto::cpu {
namespace {

// A matrix as it is stored, or its transpose.
struct Operand {
  Matrix stored;
  bool is_transposed = false;

  [[nodiscard]] ProductFactor factor() const {
    return {stored.data, static_cast<std::size_t>(stored.stride), is_transposed};
  }
};

// How many threads share the rows. Each thread packs what it reads, so squarer parts waste less.
std::size_t row_parts_for(const MatrixProduct& product, std::size_t threads) {
  const auto edge = [&](std::size_t parts) {
    return (product.rows / parts) + (product.columns * parts / threads);
  };
  std::size_t best = threads;
  for (std::size_t parts = threads - 1; parts > 0; --parts) {
    if (threads % parts == 0 && edge(parts) < edge(best)) best = parts;
  }
  return best;
}

// The start of the `index`th of `parts` even parts of `size`, on a multiple of `unit`.
std::size_t part_start(std::size_t size, std::size_t index, std::size_t parts, std::size_t unit) {
  return std::min(size, (size + unit - 1) / unit * index / parts * unit);
}

void multiply_with_kernels(const Runtime& runtime, bool rounds, const MatrixProduct& product) {
  const auto multiply = rounds ? multiply_in_bfloat16 : kernels().multiply_matrices;
  const auto threads = static_cast<std::size_t>(runtime.threads());
  const std::size_t row_parts = row_parts_for(product, threads);
  const std::size_t column_parts = threads / row_parts;
  runtime.on_each_thread([&](int thread) {
    const auto top = [&](std::size_t part) { return part_start(product.rows, part, row_parts, 6); };
    const auto left = [&](std::size_t part) { return part_start(product.columns, part, column_parts, 64); };
    const std::size_t row = thread / column_parts;
    const std::size_t column = thread % column_parts;
    if (top(row) == top(row + 1)) return;
    thread_local Buffer scratch;
    multiply(product.part(top(row), top(row + 1) - top(row), left(column), left(column + 1) - left(column)),
             scratch.resize(1, product_scratch_size).data);
  });
}

void multiply_into(const Multiplier& how, Matrix out, Write write, const Operand& left,
                   const Operand& right) {
  const auto columns = static_cast<std::size_t>(out.columns);
  const MatrixProduct product{
      .out = out.data,
      .out_stride = static_cast<std::size_t>(out.stride),
      .left = left.factor(),
      .right = right.factor(),
      .rows = static_cast<std::size_t>(out.rows),
      .depth = static_cast<std::size_t>(left.is_transposed ? left.stored.rows : left.stored.columns),
      .columns = columns,
      .adds = write == Write::add};
  if (how.precision == model::Precision::float32 && how.runtime.multiply != nullptr) {
    how.runtime.multiply(product);
  } else {
    multiply_with_kernels(how.runtime, how.precision == model::Precision::bfloat16, product);
  }
}

}  // namespace

void Multiplier::forward(Matrix output, Matrix input, Matrix weight, Write write) const {
  multiply_into(*this, output, write, {input}, {weight, true});
}

void Multiplier::backward(Matrix input_gradient, Write write, Matrix output_gradient, Matrix weight) const {
  multiply_into(*this, input_gradient, write, {output_gradient}, {weight});
}

void Multiplier::add_weight_gradient(Matrix weight_gradient, Matrix output_gradient, Matrix input) const {
  multiply_into(*this, weight_gradient, Write::add, {output_gradient, true}, {input});
}

}  // namespace verto::cpu
