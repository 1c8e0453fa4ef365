#pragma once

#include "common/findings.h"
#include "model/model_folder.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// The base model as a run starts from it. A pretrained family's tokenizer gets a piece for each character of
// data.train that it lacks, after all its others. Problems with the corpora are left for plan_data.
model::ModelDescription with_new_characters(model::ModelDescription base, const Config& config,
                                            Findings& findings);

}  // namespace verto::pipeline
