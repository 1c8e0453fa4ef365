#pragma once

#include "diagnose/review.h"

namespace verto {

// Checks train.freeze against the review's architecture, and fills Review::frozen.
void settle_freezing(Review& review, Findings& findings);

}  // namespace verto
