#pragma once

#include <optional>

#include "common/findings.h"
#include "model/model_folder.h"
#include "pipeline/config/config.h"

namespace verto {

// The model that a config with train.init_from takes its architecture and tokenizers from.
struct BaseModel {
  ModelDescription model;
  bool is_own_checkpoint = false;  // the run has begun, and no longer needs the folder that it began from
};

std::optional<BaseModel> find_base_model(const Config& config, Findings& findings);

// Fills the keys of the architecture that have no origin yet, and refuses those that contradict it.
void inherit_architecture(const BaseModel& base_model, Config& config, Findings& findings);

void inherit_tokenizers(const BaseModel& base_model, Config& config);

// Adds what the config's ancestor knows, if it has one: unnamed languages, and the text that it can take.
ModelInfo with_inherited_knowledge(ModelInfo info, const Config& config);

}  // namespace verto
