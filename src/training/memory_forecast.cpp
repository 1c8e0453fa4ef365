#include "training/memory_forecast.h"

#include <algorithm>

#include "common/findings.h"
#include "cpu/training/pass.h"
#include "model/cost.h"
#include "model/freezing.h"
#include "model/tensor_table.h"
#include "tokenizer/subword_sampler.h"

namespace verto::training {

model::Tuning tuning_for(const TrainOptions& train, const model::Architecture& architecture) {
  model::Tuning tuning{.lora_rank = train.lora_rank};
  if (!train.freeze.empty())
    Findings().attempt(
        [&] { tuning.frozen = model::frozen_tensors(model::TensorTable(architecture), train.freeze, ""); });
  return tuning;
}

double search_cache_bytes(const model::Architecture& architecture, double positions) {
  return positions *
         static_cast<double>(model::cached_activations(model::TensorTable(architecture)) +
                             (2 * architecture.attention_width())) *
         sizeof(float);
}

MemoryForecast forecast_memory(const TrainOptions& train, const model::Architecture& architecture,
                               std::int64_t batch_tokens, std::int64_t longest_sentence) {
  const auto real = [](std::int64_t count) { return static_cast<double>(count); };
  const double width = real(architecture.width);
  const double inner = real(architecture.feed_forward);
  const double vocab = real(architecture.target_vocab);
  const double tokens = real(std::max(batch_tokens, longest_sentence) * train.passes());
  const double longest = real(longest_sentence);

  const model::TensorTable table(architecture, tuning_for(train, architecture));
  // Automatic differentiation also keeps masks, and the values before and after them.
  const double kept = model::kept_activations(table) * (cpu::Pass::supports(architecture) ? 1 : 3);
  const double working = (11 * width) + (std::max(inner, width) * (architecture.gated ? 3 : 1));
  const double logits = std::min(tokens, real(cpu::output_tile_tokens)) * vocab;
  const double attention_weights = 2 * longest * longest * real(architecture.heads);

  const double splits = train.subword_sampling > 0 ? 2 * real(tokenizer::subword_cache_bytes) : 0;
  const double trained_copies = train.average_decay > 0 ? 4 : 3;

  constexpr double bytes_a_float = 4;
  constexpr double libraries =
      210e6;  // LibTorch's touched pages and the matrix library's buffers, as measured
  return {
      .program = libraries + splits + search_cache_bytes(architecture, 3 * real(validation_search_tokens)),
      .model = (real(table.buffer_size) + (trained_copies * real(table.trained_size))) * bytes_a_float,
      .batch = ((tokens * (kept + working)) + logits + attention_weights) * bytes_a_float};
}

MemoryForecast forecast_gpu_memory(const TrainOptions& train, const model::Architecture& architecture,
                                   std::int64_t batch_tokens, std::int64_t longest_sentence) {
  MemoryForecast forecast = forecast_memory(train, architecture, batch_tokens, longest_sentence);
  const double logits = std::min(
      static_cast<double>(batch_tokens * train.passes()) * static_cast<double>(architecture.target_vocab),
      static_cast<double>(gpu_tile_logits));
  forecast.program += 1e9;  // CUDA's context, kernels and workspaces
  forecast.model *= 1.25;   // the pass's own weights and gradients
  // Automatic differentiation also keeps masks, and the values before and after them.
  forecast.batch = (2 * forecast.batch) + (2 * logits * sizeof(float));
  return forecast;
}

}  // namespace verto::training
