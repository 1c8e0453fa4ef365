#pragma once

#include "common/reporter.h"
#include "data/shards/manifest.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/data_plan.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

struct Dataset {
  data::Manifest manifest;  // of config.run_folder().shards()
  tokenizer::TokenizerPair tokenizers;
  bool is_new = false;  // false: the shards were already there
  DataSummary summary;
  std::vector<Diagnostic> diagnostics;  // what plan_data would now find
};

// False if a corpus or a given tokenizer is not a file, of which plan_data would say more.
bool has_all_inputs(const Config& config);

// Both bring the run's tokenizer and shards up to date, doing only what is needed and saying why, or throw
// Error. The caller holds the RunLock. Neither changes what a checkpoint depends on.

// For `verto prepare`: also checks the text, reports its warnings, and verifies every byte of shards that it
// keeps.
Dataset prepare(const RunState& run, Reporter& reporter);

// For `verto train`: goes on from a plan that found no error, and repeats neither
// its work nor its warnings. Shards that it keeps are checked as they are read.
Dataset prepare(DataPlan plan, Reporter& reporter);

}  // namespace verto::pipeline
