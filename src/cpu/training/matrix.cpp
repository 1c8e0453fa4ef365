#include "cpu/training/matrix.h"

#include <new>

#include "common/huge_pages.h"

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
    prefer_huge_pages(storage_.get(), capacity_ * sizeof(float));
  }
  matrix_ = {storage_.get(), rows, columns};
  return matrix_;
}

}  // namespace verto::cpu
