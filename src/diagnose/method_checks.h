#pragma once

#include "base/findings.h"
#include "diagnose/review.h"

namespace verto {

// Refuses a training method that the model or its tokenizers cannot serve. The dropouts are resolved.
void check_methods(const Review& review, Findings& findings);

}  // namespace verto
