#pragma once

#include <optional>

#include "common/findings.h"
#include "common/reporter.h"
#include "model/architecture.h"
#include "model/tensor_table.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/advice.h"
#include "pipeline/plan/summary.h"
#include "pipeline/plan/workload.h"
#include "pipeline/prepare/assessment.h"
#include "training/checkpoint.h"

namespace verto {

// All that can be known of a run without training. Complete only if the review found no error.
struct TrainPlan {
  // Every `auto` has a value, but for train.device, train.update_tokens, train.batch_sentences, the stopping
  // limits that were not set, and the keys of `data` and `tokenizer`, whose outcome the run's files hold.
  // Give this to to_yaml and settings_of; review the config as it was loaded again, not this one.
  Config config;
  Architecture architecture;  // its marker ids are right only once the tokenizers exist
  std::vector<TensorSlot> frozen;
  std::map<std::string, TokenId> tags;  // as in ModelInfo
  std::vector<Advice> advice;           // what `auto` chose for a new run
  DataAssessment data;
  std::optional<CheckpointDescription> checkpoint;  // the newest whose small files and sizes are sound
  std::optional<PlanSummary> summary;               // unset if errors leave nothing to count
};

// Writes nothing, loads no LibTorch, and goes on past errors wherever it can.
TrainPlan review_run(const Config& config, Findings& findings, Reporter& reporter,
                     const Host& host = Host::this_machine());

}  // namespace verto
