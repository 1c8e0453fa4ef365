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

// How many threads share the rows. Each thread packs what it reads, so squarer parts waste less. But rows
// that are tokens stay with the thread that has them in every other step, if there are enough.
std::size_t row_parts_for(const MatrixProduct& product, std::size_t threads) {
  constexpr std::size_t enough_tokens = 128;
  if (!product.left.is_transposed && product.rows >= enough_tokens * threads) return threads;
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

void multiply_on_this_thread(const Multiplier& how, const MatrixProduct& product) {
  thread_local Buffer scratch;
  (how.precision == model::Precision::bfloat16 ? multiply_in_bfloat16 : kernels().multiply_matrices)(
      product, scratch.resize(1, product_scratch_size).data);
}

void share_out_output(const Multiplier& how, const MatrixProduct& product) {
  const auto threads = static_cast<std::size_t>(how.runtime.threads());
  const std::size_t row_parts = row_parts_for(product, threads);
  const std::size_t column_parts = threads / row_parts;
  how.runtime.on_each_thread([&](int thread) {
    const auto top = [&](std::size_t part) { return part_start(product.rows, part, row_parts, 6); };
    const auto left = [&](std::size_t part) { return part_start(product.columns, part, column_parts, 64); };
    const std::size_t row = thread / column_parts;
    const std::size_t column = thread % column_parts;
    if (top(row) == top(row + 1)) return;
    multiply_on_this_thread(
        how, product.part(top(row), top(row + 1) - top(row), left(column), left(column + 1) - left(column)));
  });
}

// A weight's gradient is a sum over tokens. Reading what another core wrote is slow, and very slow if they
// share no cache. So each thread sums its own tokens, if their values outnumber those of the sum.
bool is_summed_by_thread(const MatrixProduct& product, std::size_t threads) {
  return threads > 1 && product.left.is_transposed &&
         product.depth / threads * (product.rows + product.columns) > 2 * product.rows * product.columns;
}

// The first thread writes `out`, and the sums of the others are added in order.
void share_out_depth(const Multiplier& how, const MatrixProduct& product, Matrix out) {
  const int threads = how.runtime.threads();
  thread_local Buffer of_other_threads;
  const Matrix sums = of_other_threads.resize((threads - 1) * out.rows, out.columns);
  how.runtime.on_each_thread([&](int thread) {
    const std::size_t first = part_start(product.depth, thread, threads, 1);
    MatrixProduct own = product.terms(first, part_start(product.depth, thread + 1, threads, 1) - first);
    if (thread > 0) {
      own.out = sums.row((thread - 1) * out.rows);
      own.out_stride = product.columns;
      own.adds = false;
    }
    multiply_on_this_thread(how, own);
  });
  how.runtime.for_rows(out.rows, [&](std::int64_t row) {
    for (std::int64_t other = row; other < sums.rows; other += out.rows)
      kernels().add_scaled(out.row(row), sums.row(other), 1, product.columns);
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
  } else if (is_summed_by_thread(product, how.runtime.threads())) {
    share_out_depth(how, product, out);
  } else {
    share_out_output(how, product);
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
