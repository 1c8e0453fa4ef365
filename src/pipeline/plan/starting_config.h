#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/findings.h"
#include "common/reporter.h"
#include "pipeline/plan/advice.h"

namespace verto::pipeline {

// What `verto init` is told.
struct InitRequest {
  std::vector<std::string> sources;
  std::vector<std::string> targets;
  std::vector<std::string> corpora;
  std::string valid_source;
  std::string valid_target;
  std::string valid_corpus;
  std::optional<std::int64_t> test_pairs;
  std::string source_column;
  std::string target_column;
  std::string source_language;
  std::string target_language;
  std::string encoding;
  std::optional<std::int64_t> max_length;
  std::optional<double> max_length_ratio;
  std::string run_dir;
  std::optional<model::Preset> preset;
  std::string from;
  std::vector<std::string> teachers;
  std::optional<std::int64_t> lora_rank;
  std::optional<double> max_minutes;
  std::optional<std::int64_t> threads;
  std::vector<std::string> allow;

  void declare(OptionSet& options);
};

// With a fix that names init's flags in place of the keys that they set.
Diagnostic with_init_flags(Diagnostic diagnostic);

// A config that states what `auto` would choose, with the reasons. It is checked as by `verto check`; if that
// adds an error to `findings`, there is no config.
std::optional<std::string> starting_config(const InitRequest& request, const Host& host, Findings& findings,
                                           Reporter& reporter);

}  // namespace verto::pipeline
