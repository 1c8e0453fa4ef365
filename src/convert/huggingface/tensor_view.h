#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/safetensors.h"

namespace verto::convert::huggingface {

// A tensor where it lies in a file. Whoever makes one has checked that `bytes` holds all its values.
struct TensorView {
  model::ValueType type = model::ValueType::float32;
  std::string_view bytes;  // from the first value on; not aligned
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;  // in values

  // For a matrix, or for a vector, which is one row.
  [[nodiscard]] std::int64_t rows() const { return sizes.size() == 2 ? sizes.front() : 1; }
  void read_row(std::int64_t row, std::span<float> values) const;  // fills the first sizes.back()
};

using TensorViews = std::map<std::string, TensorView>;

}  // namespace verto::convert::huggingface
