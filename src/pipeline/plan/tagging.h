#pragma once

#include "pipeline/config/inheritance.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// Both fill train_plan.tags and marks, and add the ids that those reserve to train_plan.architecture, whose
// vocabularies are the tokenizers'.

// A new run keeps the tags and language marks of its base model along with its tokenizers, and gives new tags
// the next ids.
void reserve_tags(TrainPlan& train_plan, const std::optional<BaseModel>& base_model, Findings& findings);
// A run that has begun keeps its own, and refuses a change of any corpus's.
void keep_tags(TrainPlan& train_plan, Findings& findings);

}  // namespace verto::pipeline
