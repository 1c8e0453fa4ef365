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
#include "pipeline/prepare/data_plan.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

// All that can be known of a run without training. Complete only if planning found no error.
struct TrainPlan {
  // Every `auto` has a value, but for train.device, train.update_tokens, train.batch_sentences, the stopping
  // limits that were not set, and the keys of `data` and `tokenizer`, whose outcome the run's files hold.
  Config config;
  model::Architecture architecture;  // its marker ids are right only once the tokenizers exist
  model::Tuning tuning;
  // As in ModelInfo.
  std::map<std::string, TokenId> tags;
  std::vector<model::LanguageMark> marks;

  std::vector<Advice> advice;  // what `auto` chose for a new run
  DataSummary data;
  std::optional<BaseModel> base_model;
  std::optional<training::CheckpointDescription> checkpoint;  // to resume from
  std::optional<PlanSummary> summary;                         // unset if errors leave nothing to count
};

// Resolves `auto`, settles the architecture, and checks both against the run and the host. It goes on past
// errors wherever it can.
TrainPlan plan_training(const RunState& run, const DataSummary& data, const Host& host, Findings& findings);

}  // namespace verto::pipeline
