#pragma once

#include <optional>

#include "common/reporter.h"
#include "training/checkpoint.h"

namespace verto::training {

// Replaces model/ as a whole.
void publish_model(const RunFolder& run, const model::ModelInfo& info,
                   const tokenizer::TokenizerPair& tokenizers, const model::WeightStream& weights);

// Makes model/ hold the best weights that survive, and returns them; nothing before the first validation. It
// may be behind `resumed.state.best`, after a kill or damage, or ahead of it, after a checkpoint was lost.
std::optional<model::Model> restore_best_model(const RunFolder& run, const CheckpointDescription& resumed,
                                               Reporter& reporter);

// A note that lists the settings that differ from those that the run had, if any.
std::optional<Diagnostic> describe_changes(const TrainingState& resumed,
                                           const std::map<std::string, std::string>& settings,
                                           const Origins& origins);

}  // namespace verto::training
