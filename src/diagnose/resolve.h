#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "config/config.h"
#include "diagnose/workload.h"

namespace verto {

// What each `auto` becomes. A key that has a value is never changed.

inline constexpr std::int64_t long_warmup_steps = 4000;
inline constexpr std::int64_t default_patience = 5;

double usual_learning_rate(std::int64_t width);
double to_two_digits(double value);

// Keys left to auto take the values that the run was begun with. `origin` names the checkpoint.
void restore_resolved(Config& config, const std::map<std::string, std::string>& stored,
                      const std::string& origin, const Host& host);

// The keys that depend on no count of the data.
void resolve_without_data(Config& config, bool has_joint_tokenizer, const Host& host);

void resolve_batch_tokens(Config& config, const Architecture& architecture, const Workload& workload,
                          const Host& host);

// Warm-up, validation and saving.
void resolve_intervals(Config& config, const RunLength& length, std::int64_t parameters, const Host& host);

}  // namespace verto
