#pragma once

#include "pipeline/prepare/data_plan.h"

namespace verto::pipeline {

// Looks at the tokenizers and the corpora's sizes, times and first pairs.
DataPlan look_at_inputs(const RunState& run, Findings& findings);

// Finds the sides that are written in the tokenizers' pieces. Comes before any pass over the text.
void look_for_own_pieces(const Config& config, DataPlan& data);

// Reads and checks all the text.
void survey_corpora(const Config& config, DataPlan& data, bool for_estimates, Findings& findings,
                    Reporter& reporter);

}  // namespace verto::pipeline
