#pragma once

#include "metrics/metric.h"
#include "verto/evaluate.h"

namespace verto::metrics {

// Fills in BLEU's parts from the sum of its counts.
void describe_bleu(const Counts& counts, Scores& scores);

}  // namespace verto::metrics
