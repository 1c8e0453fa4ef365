#pragma once

#include "common/findings.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// The checks that read neither a corpus nor a checkpoint, and hold on any machine. check_run includes them.
void check_config(const Config& config, Findings& findings);

// Embeddings can be tied across languages only if both have the same piece at each id.
void check_tying(const Config& config, bool shares_ids, Findings& findings);

}  // namespace verto::pipeline
