#pragma once

#include <functional>

#include "pipeline/plan/train_plan.h"
#include "pipeline/prepare/prepare.h"
#include "pipeline/run/run_reporter.h"
#include "training/distributed/worker_group.h"
#include "verto/train.h"

namespace verto::pipeline {

model::DeviceChoice choose_training_device(const Config& config);

// Builds or restores the model, and trains it. The plan is exact and found no error, and the caller
// holds the RunLock. Sets the group's other workers to work and, unless it throws, dismisses them.
TrainResult train_prepared(const TrainPlan& train_plan, const Dataset& data, RunReporter& reporter,
                           const std::function<bool()>& should_stop, training::WorkerGroup& group);

}  // namespace verto::pipeline
