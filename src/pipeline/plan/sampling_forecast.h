#pragma once

#include <optional>

#include "data/transforms/subword_sampling.h"
#include "pipeline/plan/train_plan.h"

namespace verto {

SamplingSettings sampling_settings(const TrainOptions& train, const DataStats& stats);

// Lengthens the epoch as subword sampling will, and returns the factor over both sides. That is tried on the
// shards, so without current ones, or without sampling, it does nothing.
std::optional<double> allow_for_sampling(const TrainPlan& train_plan, EpochTotals& epoch);

}  // namespace verto
