#pragma once

#include <cstdint>

#include "common/random.h"

namespace verto::cpu {

// Dropout as a pure function of seed, step, pair, token, site and column. Nothing is stored for the
// backward pass, and the result does not depend on threads, vector width or how an update is cut up.

inline constexpr std::uint32_t dropout_column_step = 0x9e3779b9U;
inline constexpr std::uint32_t dropout_first_multiplier = 0x21f0aaadU;
inline constexpr std::uint32_t dropout_second_multiplier = 0x735a2d97U;

// The mask of one token's row.
struct RowMask {
  std::uint32_t key = 0;
  std::uint32_t threshold = 0;  // a column is dropped when its hash is below this
  float scale = 1;              // for the columns that stay

  // The scalar definition, which the vector kernels follow.
  [[nodiscard]] constexpr float at(std::uint32_t column) const {
    std::uint32_t hash = key + (column * dropout_column_step);
    hash = (hash ^ (hash >> 16U)) * dropout_first_multiplier;
    hash = (hash ^ (hash >> 15U)) * dropout_second_multiplier;
    return hash >= threshold ? scale : 0;
  }
};

// One place in the model where dropout is applied.
struct DropoutSite {
  const std::uint64_t* token_keys = nullptr;  // [tokens]
  std::uint64_t site = 0;
  double rate = 0;

  [[nodiscard]] RowMask of_token(std::int64_t token) const {
    if (rate == 0) return {};
    return {.key = static_cast<std::uint32_t>(mix(token_keys[token] + (site * golden_gamma))),
            .threshold = static_cast<std::uint32_t>(rate * 0x1p32),
            .scale = static_cast<float>(1 / (1 - rate))};
  }
};

}  // namespace verto::cpu
