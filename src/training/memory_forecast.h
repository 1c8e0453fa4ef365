#pragma once

#include <cstdint>

#include "model/architecture.h"
#include "model/tensor_table.h"
#include "training/options.h"

namespace verto::training {

// The logits that exist at once in training on a GPU: 8,192 tokens of 32,000 pieces are one tile.
inline constexpr std::int64_t gpu_tile_logits = std::int64_t{1} << 28;

// The source pieces times the beam in one batch of validation.
inline constexpr std::int64_t validation_search_tokens = 2048;

// For forecasts: without new rows, and with nothing frozen if train.freeze cannot be followed.
model::Tuning tuning_for(const TrainOptions& train, const model::Architecture& architecture);

// The keys and values that search keeps for this many target positions, and one layer's copy of them.
double search_cache_bytes(const model::Architecture& architecture, double positions);

// The peak memory of training on the CPU, in bytes. Doubles, since a mistaken config can pass 2^63.
struct MemoryForecast {
  double program = 0;  // libraries, tokenizers and validation
  double model = 0;    // weights, gradients and optimizer state
  double batch = 0;    // activations of the worst batch

  [[nodiscard]] double total() const { return program + model + batch; }
};

// `longest_sentence` is in tokens, end marker included.
MemoryForecast forecast_memory(const TrainOptions& train, const model::Architecture& architecture,
                               std::int64_t batch_tokens, std::int64_t longest_sentence);

// An upper estimate of the same on a GPU, in either precision.
MemoryForecast forecast_gpu_memory(const TrainOptions& train, const model::Architecture& architecture,
                                   std::int64_t batch_tokens, std::int64_t longest_sentence);

}  // namespace verto::training
