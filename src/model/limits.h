#pragma once

#include <cstdint>

namespace verto::model {

// Far above any real model, and low enough that a TensorTable counts its values in 64 bits.
inline constexpr std::int64_t max_layers = 1000;
inline constexpr std::int64_t max_width = 1 << 24;
inline constexpr std::int64_t max_feed_forward = 1 << 26;
inline constexpr std::int64_t max_vocab = 1 << 24;

inline constexpr std::int64_t max_head_size = 1 << 10;
inline constexpr std::int64_t max_positions = 1 << 20;
inline constexpr std::int64_t max_lora_rank = 1 << 10;

}  // namespace verto::model
