#pragma once

#include "common/findings.h"
#include "pipeline/plan/train_plan.h"
#include "pipeline/plan/workload.h"

namespace verto::pipeline {

// From a plan whose data has stats: checks batches, memory and the
// run's length, and makes the plan.
void plan_run(TrainPlan& train_plan, const Host& host, Findings& findings);

// The exact warning, if a run with a limit on minutes has ended after `epochs` and never saw some pairs.
std::optional<Diagnostic> notice_unseen_pairs(const TrainPlan& train_plan, double epochs);

}  // namespace verto::pipeline
