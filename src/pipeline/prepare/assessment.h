#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/findings.h"
#include "common/reporter.h"
#include "data/shards/stats.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/corpora.h"

namespace verto {

// The tokenizer that a config means for one side.
struct TokenizerChoice {
  std::string key;   // the setting that decides it: "tokenizer.target_model", "tokenizer.vocab_size", ...
  std::string file;  // where it is; empty if it has yet to be trained
  std::optional<std::int64_t> size;  // unset if it cannot be known, as after an error
  std::string identity;              // empty unless the tokenizer exists
  // Set when the run has a trained tokenizer that the config no longer means: the setting that changed.
  std::optional<Evidence> retrained_because;
};

enum class ShardState { missing, stale, damaged, current };

struct Groundwork;

// What `prepare` has made of a config's data, or would make of it.
struct DataAssessment {
  ShardState state = ShardState::missing;
  std::vector<Evidence> reasons;  // why the shards are stale or damaged

  TokenizerChoice source_tokenizer;
  TokenizerChoice target_tokenizer;
  bool is_joint = true;    // the two sides have the same tokenizer
  bool shares_ids = true;  // also true of two tokenizers over one table of ids

  std::optional<DataStats> stats;                 // unset if errors leave nothing to count
  std::map<std::string, CorpusPreview> previews;  // by key, such as "data.train[0]"
  bool is_estimate = true;
  std::string data_identity;  // empty if the figures are estimates

  // What was read and trained on the way, so that prepare_data need not do it again. It uses this up.
  std::shared_ptr<Groundwork> groundwork;
};

// Writes nothing. Current shards answer from their manifest; otherwise the corpora are read once, and every
// problem of the text and the tokenizers goes to `findings`. So does data that differs from what the run's
// checkpoints were trained on (data-changed). Comparing the tokenizers with a checkpoint's is left to the
// caller.
DataAssessment assess_data(const Config& config, Findings& findings, Reporter& reporter);

}  // namespace verto
