#pragma once

#include <string>

#include "common/findings.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// The run folder can be written, is no other toolkit's, and holds no input where the run writes.
void check_run_folder(const Config& config, Findings& findings);

// For a run with no checkpoint: starting it would replace nothing that the user may want.
void check_fresh_start(const Config& config, Findings& findings);

}  // namespace verto::pipeline
