#pragma once

#include <optional>

#include "common/reporter.h"
#include "data/shards/manifest.h"
#include "pipeline/config/config.h"
#include "training/validator.h"

namespace verto {

// The state to go on from, under today's settings and validation text. Its best result is always that of
// the model in model/, which is restored and measured again where that takes it.
TrainingState starting_state(const std::optional<CheckpointDescription>& checkpoint, const Config& config,
                             const Manifest& manifest, const Validator& validator, std::int64_t workers,
                             Reporter& reporter);

// What a model in a folder scores on the validator's pairs.
ValidationResult measure_model(const Model& model, const Config& config, const Validator& validator,
                               Reporter& reporter);

}  // namespace verto
