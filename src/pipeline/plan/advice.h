#pragma once

#include <string>
#include <vector>

#include "pipeline/plan/budget.h"

namespace verto::pipeline {

struct Advice {
  std::string key;    // "train.epochs"
  std::string value;  // in YAML
  std::string reason;
};

// The one set of rules for a new run: fills the keys of `model` and `train` that were left to `auto`. Returns
// them in that order, with the reasons that `verto init` prints.
std::vector<Advice> fit_settings(Config& config, const Situation& situation);

// For a run from random weights, with steps of this many tokens.
double usual_learning_rate(training::Optimizer optimizer, std::int64_t width, double update_tokens = 1024);

}  // namespace verto::pipeline
