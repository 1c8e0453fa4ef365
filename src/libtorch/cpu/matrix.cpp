#include "libtorch/cpu/matrix.h"

#include <ATen/Parallel.h>

#include <new>

namespace verto::cpu {
namespace {

// A cache line. The kernels need it, and MKL's results depend on alignment, so it must not vary between runs.
constexpr std::align_val_t buffer_alignment{64};

}  // namespace

void Buffer::Release::operator()(float* storage) const {
  ::operator delete(storage, buffer_alignment);
}

Matrix Buffer::resize(std::int64_t rows, std::int64_t columns) {
  if (rows * columns > capacity_) {
    storage_.reset();
    capacity_ = 0;
    storage_.reset(static_cast<float*>(::operator new(rows * columns * sizeof(float), buffer_alignment)));
    capacity_ = rows * columns;
  }
  matrix_ = {storage_.get(), rows, columns};
  return matrix_;
}

int thread_count() {
  return at::get_num_threads();
}

void share_out(std::int64_t count, const std::function<void(int, std::int64_t, std::int64_t)>& work) {
  const int threads = thread_count();
  at::parallel_for(0, threads, 1, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t thread = first; thread < end; ++thread) {
      work(static_cast<int>(thread), count * thread / threads, count * (thread + 1) / threads);
    }
  });
}

}  // namespace verto::cpu
