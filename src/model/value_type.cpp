#include "model/value_type.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace verto::model {

namespace {

// float16 has a sign, 5 bits of exponent and 10 of fraction. Placed in a float's fields, its normal and
// subnormal values alike are too small by the difference in bias.
constexpr float half_bias_factor = 0x1p112F;
constexpr std::uint32_t half_infinity = 0x7c00U;

float from_half(ValueType type, std::uint32_t bits) {
  if (type == ValueType::bfloat16) return std::bit_cast<float>(bits << 16U);
  const std::uint32_t magnitude = bits & 0x7fffU;
  const auto finite = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude << 13U) * half_bias_factor);
  return std::bit_cast<float>((magnitude >= half_infinity ? finite | 0x7f800000U : finite) |
                              ((bits & 0x8000U) << 16U));
}

std::uint16_t to_half(ValueType type, float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (type == ValueType::bfloat16) return (bits + 0x8000U) >> 16U;
  const auto magnitude =
      std::bit_cast<std::uint32_t>(std::bit_cast<float>(bits & 0x7fffffffU) / half_bias_factor);
  return std::min((magnitude + 0x1000U) >> 13U, half_infinity) | ((bits >> 16U) & 0x8000U);
}

}  // namespace

void widen(ValueType type, const char* stored, std::span<float> values, std::int64_t stride) {
  if (type == ValueType::float32) {
    for (std::int64_t index = 0; index < std::ssize(values); ++index)
      std::memcpy(&values[index], stored + (index * stride * 4), 4);
    return;
  }
  for (std::int64_t index = 0; index < std::ssize(values); ++index) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, stored + (index * stride * 2), 2);
    values[index] = from_half(type, bits);
  }
}

void narrow(ValueType type, std::span<const float> values, char* stored) {
  if (type == ValueType::float32) {
    std::memcpy(stored, values.data(), values.size_bytes());
    return;
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::uint16_t bits = to_half(type, values[index]);
    std::memcpy(stored + (2 * index), &bits, 2);
  }
}

ValueType narrowest_type(std::span<const float> values) {
  for (const ValueType type : {ValueType::bfloat16, ValueType::float16}) {
    if (std::ranges::all_of(values,
                            [&](float value) { return from_half(type, to_half(type, value)) == value; }))
      return type;
  }
  return ValueType::float32;
}

}  // namespace verto::model
