#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "pipeline/config/config.h"
#include "pipeline/plan/workload.h"

namespace verto::pipeline {

// What `auto` becomes where nothing is fitted; advice.h has the rest. A key that was given is never changed.

inline constexpr std::int64_t long_warmup_steps = 4000;
inline constexpr std::int64_t default_patience = 5;

double to_two_digits(double value);

// Keys left to auto take the values that the run was begun with. `origin` names the checkpoint.
void restore_resolved(Config& config, const std::map<std::string, std::string>& stored,
                      const std::string& origin, const Host& host);

// The keys that follow from others, once those are fitted or restored.
void resolve_remaining(Config& config, bool has_joint_tokenizer, const Host& host);

}  // namespace verto::pipeline
