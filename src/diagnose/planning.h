#pragma once

#include "base/findings.h"
#include "diagnose/review.h"
#include "diagnose/workload.h"

namespace verto {

// From a review whose data has figures: resolves the keys that depend on them, checks batches, memory and the
// run's length, and makes the plan.
void plan_run(Review& review, const Host& host, Findings& findings);

}  // namespace verto
