#pragma once

#include "data/shards/stats.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/text_survey.h"

namespace verto::pipeline {

// Scales up the samples of a survey that took them. Exact when they are the whole text and the tokenizers are
// the real ones.
data::DataStats estimate_stats(const Config& config, const Corpora& corpora, const TextSurvey& survey,
                               const tokenizer::TokenizerPair& tokenizers);

}  // namespace verto::pipeline
