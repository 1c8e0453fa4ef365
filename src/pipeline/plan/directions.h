#pragma once

#include <vector>

#include "pipeline/plan/train_plan.h"
#include "training/validator.h"

namespace verto::pipeline {

// Which languages and tag each of a run's pairs has. All of these need the plan's tags and marks.

// Refuses a corpus whose languages or tag the model cannot take, and a change of languages in a run that has
// begun.
void check_directions(const TrainPlan& train_plan, Findings& findings);

// The languages, tags and marks of the model that the run trains. Nothing else is filled in.
model::ModelInfo languages_of(const TrainPlan& train_plan);

// One for each corpus of data.train.
std::vector<model::SequenceTemplate> training_templates(const TrainPlan& train_plan);

// Pairs that were held out keep the direction of their corpus.
std::vector<training::ValidationPart> validation_parts(const TrainPlan& train_plan,
                                                       const data::DataStats& stats);
std::vector<training::ValidationPart> test_parts(const TrainPlan& train_plan, const data::DataStats& stats);

}  // namespace verto::pipeline
