#pragma once

#include "common/findings.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// Refuses a training method that the model or its tokenizers cannot serve, and warns of one that is set to no
// effect. The dropouts are resolved.
void check_methods(const TrainPlan& train_plan, Findings& findings);

// Warns of a run that ends while it still trains on both directions.
void check_first_phase(const Config& config, const RunLength& length, Findings& findings);

}  // namespace verto::pipeline
