#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/config/run_state.h"
#include "pipeline/prepare/text_survey.h"
#include "pipeline/prepare/tokenizer_plan.h"
#include "tokenizer/training.h"

namespace verto::pipeline {

enum class ShardState { missing, stale, damaged, current };

// All that the planning of training needs to know of a config's data, whether or not it is prepared.
struct DataSummary {
  ShardState state = ShardState::missing;
  std::vector<Evidence> reasons;           // why the shards are stale or damaged
  std::optional<data::Manifest> manifest;  // if they are current

  TokenizerChoice source_tokenizer;
  TokenizerChoice target_tokenizer;
  bool is_joint = true;    // the two sides have the same tokenizer
  bool shares_ids = true;  // also true of two tokenizers over one table of ids

  std::optional<data::DataStats> stats;           // unset if errors leave nothing to count
  std::map<std::string, CorpusPreview> previews;  // by key, such as "data.train[0]"
  std::string data_identity;                      // empty if the stats are estimates

  [[nodiscard]] bool is_estimate() const { return data_identity.empty(); }
};

// All that is known of the data before anything is written, and what was read and trained on the way, so that
// `prepare` need not do it again.
struct DataPlan {
  RunState run;
  Corpora corpora;
  TokenizerPlan tokenizers;
  std::vector<Diagnostic> notes;                          // from the first look at the corpora
  std::optional<TextSurvey> survey;                       // unset until the text has been read
  std::vector<tokenizer::TokenizerText> tokenizer_texts;  // from the survey, if the tokenizers need training
  std::vector<std::string> reported_codes;                // of what the user has been told
  DataSummary summary;
};

// Writes nothing. Current shards answer from their manifest; otherwise the corpora are read once, and every
// problem of the text and the tokenizers goes to `findings`. So does data that differs from what the run's
// checkpoints were trained on (data-changed). Comparing the tokenizers with a checkpoint's is left to the
// caller.
DataPlan plan_data(const RunState& run, Findings& findings, Reporter& reporter);

// The summary's account of the corpora and the tokenizers, as the plan now has them.
DataSummary with_inputs(DataSummary summary, const DataPlan& plan);

}  // namespace verto::pipeline
