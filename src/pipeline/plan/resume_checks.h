#pragma once

#include <optional>

#include "common/findings.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/assessment.h"
#include "training/checkpoint.h"

namespace verto {

// The newest sound checkpoint. Warns of damaged ones that are newer, and refuses a run with no sound one.
std::optional<CheckpointDescription> find_resume_point(const Config& config, Findings& findings);

// Refuses what a run cannot change once it has begun: its tokenizers, its architecture and its order of
// pairs. `wanted` is the architecture that the config means.
void compare_with_checkpoint(const CheckpointDescription& checkpoint, const Config& config,
                             const Architecture& wanted, const DataAssessment& data, Findings& findings);

}  // namespace verto
