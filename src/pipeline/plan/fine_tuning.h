#pragma once

#include "pipeline/config/inheritance.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// Warns of a direction or tags that the model of train.init_from was not trained on.
void compare_with_base_model(const Config& config, const BaseModel& base_model, Findings& findings);

// Checks train.freeze against the plan's architecture, and fills TrainPlan::frozen.
void settle_freezing(TrainPlan& train_plan, Findings& findings);

}  // namespace verto::pipeline
