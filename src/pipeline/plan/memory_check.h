#pragma once

#include <cstdint>

#include "common/findings.h"
#include "model/architecture.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/workload.h"
#include "training/memory_forecast.h"

namespace verto::pipeline {

inline constexpr std::int64_t usual_batch_tokens = 2048;
inline constexpr std::int64_t usual_gpu_batch_tokens = 8192;

// `longest_sentence` is in tokens throughout, end marker included.

// The host memory of the largest batch that the limits let through.
training::MemoryForecast forecast_run_memory(const training::TrainOptions& train,
                                             const model::Architecture& architecture,
                                             std::int64_t longest_sentence, const Host& host);

// `wanted`, halved until it leaves some memory free, but not below the longest sentence.
std::int64_t roomy_batch_tokens(const training::TrainOptions& train, const model::Architecture& architecture,
                                std::int64_t wanted, std::int64_t longest_sentence, const Host& host,
                                bool on_gpu = false);

// Refuses a run that does not fit, with sizes that do. Returns whether it fits.
bool check_memory(const Config& config, const model::Architecture& architecture,
                  std::int64_t longest_sentence, const Host& host, Findings& findings);

}  // namespace verto::pipeline
