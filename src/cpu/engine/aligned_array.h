#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace verto::cpu {

// Working memory that starts on a cache line, and only grows.
template <typename Value>
class AlignedArray {
 public:
  AlignedArray() = default;
  explicit AlignedArray(std::size_t size) { reserve(size); }

  // The values are unset, and lost if it has to grow.
  Value* reserve(std::size_t size) {
    if (size > capacity_) {
      values_.reset();
      capacity_ = 0;
      values_.reset(static_cast<Value*>(::operator new(size * sizeof(Value), line)));
      capacity_ = size;
    }
    return data();
  }

  [[nodiscard]] Value* data() const { return values_.get(); }

 private:
  static constexpr std::align_val_t line{64};
  struct Release {
    void operator()(Value* values) const { ::operator delete(values, line); }
  };

  std::unique_ptr<Value, Release> values_;
  std::size_t capacity_ = 0;
};

}  // namespace verto::cpu
