#pragma once

#include <optional>

#include "data/transforms/subword_sampling.h"
#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

data::SamplingSettings sampling_settings(const training::TrainOptions& train, const data::DataStats& stats);

// Lengthens the epoch as subword sampling will, and returns the factor over both sides. That is tried on the
// shards, so without current ones, or without sampling, it does nothing.
std::optional<double> allow_for_sampling(const TrainPlan& train_plan, data::EpochTotals& epoch);

}  // namespace verto::pipeline
