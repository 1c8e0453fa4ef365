#pragma once

#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {

// These need complete tokenizers, and end by writing the manifest that they return.

// Encodes the corpora into new shards. If the plan has no survey, the same pass checks the text.
// Throws if `findings` then holds an error, and the run's earlier shards and tokenizers stand.
data::Manifest rebuild_shards(const Config& config, DataPlan& plan, Findings& findings, Reporter& reporter);

// Keeps the shards, and writes only what has changed around them: the validation text, the record of where
// the corpora are, the copy of the tokenizers.
data::Manifest refresh_shards(const Config& config, DataPlan& plan, Findings& findings);

}  // namespace verto::pipeline
