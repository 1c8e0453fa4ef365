#pragma once

#include <cstdint>

#include <memory>

namespace verto::cpu {

// Rows that someone else owns.
struct Matrix {
  float* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = columns;

  [[nodiscard]] float* row(std::int64_t index) const { return data + (index * stride); }
  [[nodiscard]] Matrix slice(std::int64_t first, std::int64_t count) const {
    return {row(first), count, columns, stride};
  }
  [[nodiscard]] Matrix slice_columns(std::int64_t first, std::int64_t count) const {
    return {data + first, rows, count, stride};
  }
  // One of `parts` equal parts that lie side by side.
  [[nodiscard]] Matrix part(std::int64_t index, std::int64_t parts) const {
    return slice_columns(index * (columns / parts), columns / parts);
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
