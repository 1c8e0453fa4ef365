#pragma once

#include <optional>

#include "common/reporter.h"
#include "data/shards/manifest.h"
#include "pipeline/config/config.h"
#include "training/validator.h"

namespace verto::pipeline {

// The state to go on from, under today's settings and validation text. Its best result is always that of
// the model in model/, which is restored and measured again where that takes it.
training::TrainingState starting_state(const std::optional<training::CheckpointDescription>& checkpoint,
                                       const Config& config, const data::Manifest& manifest,
                                       const training::Validator& validator, std::int64_t workers,
                                       Reporter& reporter);

// What a model in a folder scores on the validator's pairs.
training::ValidationResult measure_model(const model::Model& model, const Config& config,
                                         const training::Validator& validator, Reporter& reporter);

}  // namespace verto::pipeline
