#pragma once

#include "common/reporter.h"
#include "data/shards/pair_store.h"
#include "pipeline/config/config.h"
#include "training/validator.h"

namespace verto::pipeline {

// Gives the model in `folder` a shortlist, unless it has one, and stores what validation shows of it. `bleu`
// is that of the whole vocabulary in the CPU's int8, if that is known.
void try_shortlist(const std::filesystem::path& folder, const Config& config, const data::PairStore& pairs,
                   const training::Validator& validator, std::optional<double> bleu, Reporter& reporter);

}  // namespace verto::pipeline
