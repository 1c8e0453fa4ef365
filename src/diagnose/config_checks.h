#pragma once

#include "base/findings.h"
#include "config/config.h"

namespace verto {

// The checks that read neither a corpus nor a checkpoint. review_run includes them.
void check_config(const Config& config, Findings& findings);

}  // namespace verto
