#pragma once

#include <string>

#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {

// A run with a checkpoint must go on with the same tokenizers and the same pairs in the same order.
// Each of these adds an error otherwise, and nothing for a run without a checkpoint.

void guard_tokenizers(const Config& config, const DataPlan& plan, Findings& findings);
void guard_data(const Config& config, const DataPlan& plan, const std::string& data_identity,
                Findings& findings);

}  // namespace verto::pipeline
