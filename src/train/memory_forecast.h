#pragma once

#include <cstdint>

#include "bundle/architecture.h"

namespace verto {

// The peak memory of training on the CPU, in bytes. Doubles, since a mistaken config can pass 2^63.
struct MemoryForecast {
  double program = 0;  // libraries, tokenizers and validation
  double model = 0;    // weights, gradients and optimizer state
  double batch = 0;    // activations of the worst batch

  [[nodiscard]] double total() const { return program + model + batch; }
};

// `longest_sentence` is in tokens, end marker included.
MemoryForecast forecast_memory(const Architecture& architecture, std::int64_t batch_tokens,
                               std::int64_t longest_sentence);

}  // namespace verto
