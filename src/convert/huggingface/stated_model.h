#pragma once

#include <optional>
#include <string>

#include "common/findings.h"
#include "convert/huggingface/repository.h"
#include "convert/huggingface/tensor_names.h"
#include "model/model_folder.h"

namespace verto::convert::huggingface {

// One of T5's tasks.
struct Prompt {
  std::string source_language;
  std::string target_language;
  std::string text;
};

// What config.json and generation_config.json say. Ids and vocabulary sizes are the repository's.
struct StatedModel {
  const Family* family = nullptr;
  model::ModelInfo info;  // the tying, source_end and any sinusoids of its architecture are not yet known
  FeedForwardSizes feed_forward;
  bool shares_embeddings = true;  // between encoder and decoder
  bool ties_output = true;
  TokenIds suppressed_ids;
  std::optional<TokenId> forced_first_id;
  std::vector<Prompt> prompts;

  // For a model that Verto exported, the identities that its tokenizers had.
  std::string source_identity;
  std::string target_identity;
};

// Refuses what Verto cannot compute, and adds a warning of settings for generation that it does not follow.
StatedModel read_stated_model(const Repository& repository, Findings& findings);

// For values of a repository's JSON files that cannot be used.
Diagnostic invalid_settings(const Repository& repository, std::vector<Evidence> fields);

}  // namespace verto::convert::huggingface
