#pragma once

#include <optional>

#include "common/findings.h"
#include "model/model_folder.h"
#include "pipeline/config/config.h"

namespace verto::pipeline {

// The model that a config with train.init_from takes its architecture and tokenizers from.
struct BaseModel {
  model::ModelDescription model;
  bool is_own_checkpoint = false;  // the run has begun, and no longer needs the folder that it began from
};

// The config with that model's architecture and, unless it has tokenizer keys, its tokenizers. Keys that
// contradict the architecture are refused.
Config inherit_from(const BaseModel& base_model, Config config, Findings& findings);

// What a corpus asks of a model, and where each part was set.
model::Direction direction_of(const data::CorpusOptions& corpus, const data::DataOptions& data);
model::Direction direction_origins(const std::string& section, const Origins& origins);

// Adds what the base model knows: unnamed languages, and the text that it can take.
model::ModelInfo with_inherited_knowledge(model::ModelInfo info, const model::ModelInfo& base);

}  // namespace verto::pipeline
