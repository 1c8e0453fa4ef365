#pragma once

#include <string>
#include <vector>

#include "pipeline/config/inheritance.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// Both fill train_plan.tags, and add the ids that those reserve to train_plan.architecture, whose
// vocabularies are the tokenizers'.

// A new run keeps the tags of its base model along with its source tokenizer, and gives new tags the next
// ids.
void reserve_tags(TrainPlan& train_plan, const std::optional<BaseModel>& base_model, Findings& findings);
// A run that has begun keeps its own, and refuses a change of any corpus's.
void keep_tags(TrainPlan& train_plan, Findings& findings);

// Refuses validation or test pairs that have no tag which the model can take.
void check_validation_tags(const TrainPlan& train_plan, Findings& findings);

// Fills in the tags of the model that the run trains.
void describe_tags(const TrainPlan& train_plan, model::ModelInfo& info);

// One for each pair: that of data.valid or data.test, or of the corpus that the pair was held out from.
std::vector<std::string> validation_tags(const data::DataOptions& data, const data::DataStats& stats);
std::vector<std::string> test_tags(const data::DataOptions& data, const data::DataStats& stats);

}  // namespace verto::pipeline
