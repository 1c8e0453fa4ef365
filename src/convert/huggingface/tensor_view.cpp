#include "convert/huggingface/tensor_view.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace verto::convert::huggingface {
namespace {

// A sign, 5 bits of exponent and 10 of fraction.
float from_float16(std::uint32_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  if (magnitude > 0x7c00U) return std::numeric_limits<float>::quiet_NaN();
  // Placed in a float's fields, normal and subnormal values alike are too small by the difference in bias.
  const float value = magnitude == 0x7c00U ? std::numeric_limits<float>::infinity()
                                           : std::bit_cast<float>(magnitude << 13U) * 0x1p112F;
  return bits == magnitude ? value : -value;
}

template <typename Stored>
Stored stored_at(const char* place) {
  Stored value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

float value_at(const char* place, model::ValueType type) {
  if (type == model::ValueType::float32) return stored_at<float>(place);
  const std::uint32_t bits = stored_at<std::uint16_t>(place);
  return type == model::ValueType::float16 ? from_float16(bits) : std::bit_cast<float>(bits << 16U);
}

}  // namespace

void TensorView::read_row(std::int64_t row, std::span<float> values) const {
  const std::int64_t value_bytes = model::bytes_of(type);
  for (std::int64_t column = 0; column < sizes.back(); ++column) {
    const std::int64_t index = (row * strides.front()) + (column * strides.back());
    values[column] = value_at(&bytes[index * value_bytes], type);
  }
}

}  // namespace verto::convert::huggingface
