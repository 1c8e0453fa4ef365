#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "model/model_folder.h"
#include "pipeline/config/run_state.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

// The tokenizer that a config means for one side.
struct TokenizerChoice {
  std::string key;   // the setting that decides it: "tokenizer.target_model", "tokenizer.vocab_size", ...
  std::string file;  // where it is; empty if it has yet to be trained
  std::optional<std::int64_t> size;  // unset if it cannot be known, as after an error
  std::string identity;              // empty unless the tokenizer exists
  // Set when the run has a trained tokenizer that the config no longer means: the setting that changed.
  std::optional<Evidence> retrained_because;
  std::optional<tokenizer::Tokenizer> tokenizer;  // unset until it is trained, or if it could not be loaded
  bool is_given = false;                          // by the user or by train.init_from, and so never trained

  void take(const tokenizer::Tokenizer& found, const std::string& path);
};

// The tokenizers that a config means: given ones, the run's own, or ones still to be trained.
struct TokenizerPlan {
  std::array<TokenizerChoice, 2> sides;  // source, target
  bool trains_jointly = false;
  bool fits_joint = false;                      // the text decides trains_jointly
  std::map<std::string, std::string> settings;  // those that decide the tokenizers, by full key
  // The text that the run's own tokenizers learned from. Empty if that does not matter: none is in use, or a
  // checkpoint depends on them.
  std::string trained_on;

  [[nodiscard]] bool is_complete() const { return sides[0].tokenizer && sides[1].tokenizer; }
  [[nodiscard]] bool needs_training() const;
  [[nodiscard]] bool is_joint() const;
  [[nodiscard]] tokenizer::TokenizerPair pair() const { return {*sides[0].tokenizer, *sides[1].tokenizer}; }

  // Gives up the run's own tokenizers if they learned from other text than this.
  void require_text(const std::string& text_identity);
};

// Trains nothing and reads no corpus.
TokenizerPlan plan_tokenizers(const RunState& run, Findings& findings);

}  // namespace verto::pipeline
