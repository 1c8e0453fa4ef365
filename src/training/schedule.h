#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "training/checkpoint.h"
#include "training/options.h"

namespace verto::training {

// How far a run is toward the nearest of its limits on epochs, steps and minutes.
struct RunProgress {
  double fraction = 0;  // 1 or more once the limit is reached
  std::string limit;    // "train.epochs = 10"
};

// Nothing if the run has no such limit.
std::optional<RunProgress> run_progress(const TrainOptions& options, const TrainingState& state,
                                        std::int64_t epoch_pairs);

// The learning rate of `step`, counted from 1. `fraction_done` is the run's progress before that step.
// `options` is resolved.
double learning_rate_at(const TrainOptions& options, std::int64_t step, double fraction_done);

}  // namespace verto::training
