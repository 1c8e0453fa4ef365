#pragma once

#include <vector>
#include "metrics/metric.h"
#include "verto/evaluate.h"

namespace verto::metrics {

// The metric's score on each of 1,000 resamplings of the lines, with replacement. They are the same for every
// system, which pairs the test, and are the very ones that sacreBLEU draws by default.
std::vector<double> resampled_scores(const Metric& metric, const std::vector<Counts>& lines);

Interval interval_of(std::vector<double> resampled);

// The chance of so large a difference between two systems' scores if they were equally good.
double p_value(double difference, const std::vector<double>& resampled, const std::vector<double>& others);

}  // namespace verto::metrics
