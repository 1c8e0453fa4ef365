#pragma once

#include <optional>

#include "common/findings.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/data_plan.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

// Warns of damaged checkpoints that are passed over, and refuses a run with no sound one, or a new run that
// would replace something.
void check_resume_point(const RunState& run, Findings& findings);

// Refuses what a run cannot change once it has begun: its tokenizers, its architecture and its order of
// pairs. `wanted` is the architecture that the config means.
void compare_with_checkpoint(const training::CheckpointDescription& checkpoint, const Config& config,
                             const model::Architecture& wanted, const DataSummary& data, Findings& findings);

}  // namespace verto::pipeline
