#pragma once

#include <optional>

#include "common/reporter.h"
#include "data/shards/manifest.h"
#include "pipeline/plan/train_plan.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

// For a run that has reached its end: says how much of the corpus it saw, if not all, and whether fine-tuning
// gained nothing. Returns what the best model scores on data.test, which test_scores.json then holds.
std::optional<training::ValidationResult> conclude_run(const TrainPlan& train_plan, const RunFolder& run,
                                                       const data::Manifest& manifest,
                                                       const training::TrainingState& state,
                                                       Reporter& reporter);

// The last lines of a run, finished or not.
void say_results(const RunFolder& run, const training::TrainingState& state, bool has_finished,
                 const std::optional<training::ValidationResult>& test, Reporter& reporter);

}  // namespace verto::pipeline
