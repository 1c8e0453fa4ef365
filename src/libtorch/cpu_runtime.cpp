#include "libtorch/cpu_runtime.h"

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

namespace verto::libtorch {
namespace {

at::Tensor factor_tensor(const cpu::ProductFactor& factor, std::size_t rows, std::size_t columns) {
  if (factor.is_transposed) return factor_tensor({factor.first, factor.stride}, columns, rows).t();
  return at::from_blob(const_cast<float*>(factor.first),
                       {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(columns)},
                       {static_cast<std::int64_t>(factor.stride), 1});
}

void multiply_in_libtorch(const cpu::MatrixProduct& product) {
  factor_tensor({product.out, product.out_stride}, product.rows, product.columns)
      .addmm_(factor_tensor(product.left, product.rows, product.depth),
              factor_tensor(product.right, product.depth, product.columns), /*beta=*/product.adds ? 1 : 0);
}

void on_libtorch_threads(const std::function<void(int)>& work) {
  at::parallel_for(0, at::get_num_threads(), 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t thread = first; thread < end; ++thread) work(static_cast<int>(thread));
  });
}

}  // namespace

bool libtorch_multiplies_faster() {
#ifdef __x86_64__
  return !__builtin_cpu_is("amd") || !__builtin_cpu_supports("avx2");
#else
  return true;
#endif
}

cpu::Runtime lend_runtime(bool with_products) {
  return {at::get_num_threads, on_libtorch_threads, with_products ? multiply_in_libtorch : nullptr};
}

}  // namespace verto::libtorch
