#pragma once

#include "pipeline/config/inheritance.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// Warns of a direction or tags that the model of train.init_from was not trained on.
void compare_with_base_model(const Config& config, const BaseModel& base_model, Findings& findings);

// Checks train.freeze and train.lora_rank against the plan, and fills TrainPlan::tuning.
void settle_tuning(TrainPlan& train_plan, Findings& findings);

}  // namespace verto::pipeline
