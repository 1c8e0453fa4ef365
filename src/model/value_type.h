#pragma once

#include <cstdint>
#include <span>

namespace verto::model {

// How a file holds a tensor. In memory, every tensor is float32.
enum class ValueType { float32, float16, bfloat16 };

constexpr std::int64_t bytes_of(ValueType type) {
  return type == ValueType::float32 ? 4 : 2;
}

// `stored` need not be aligned. Its values lie `stride` values apart.
void widen(ValueType type, const char* stored, std::span<float> values, std::int64_t stride = 1);
// Rounds to the nearest.
void narrow(ValueType type, std::span<const float> values, char* stored);

// The smallest type that holds each of the values exactly.
ValueType narrowest_type(std::span<const float> values);

}  // namespace verto::model
