#pragma once

#include <cstdint>

#include <memory>

namespace verto::cpu {

// Contiguous rows that someone else owns.
struct Matrix {
  float* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;

  [[nodiscard]] float* row(std::int64_t index) const { return data + (index * columns); }
  [[nodiscard]] Matrix slice(std::int64_t first, std::int64_t count) const {
    return {row(first), count, columns};
  }
};

// Storage that is reused from batch to batch, so that its pages are not faulted in afresh. It only grows.
class Buffer {
 public:
  // What the buffer held before is not kept.
  Matrix resize(std::int64_t rows, std::int64_t columns);
  [[nodiscard]] Matrix matrix() const { return matrix_; }

 private:
  struct Release {
    void operator()(float* storage) const;
  };

  std::unique_ptr<float, Release> storage_;
  std::int64_t capacity_ = 0;
  Matrix matrix_;
};

}  // namespace verto::cpu
