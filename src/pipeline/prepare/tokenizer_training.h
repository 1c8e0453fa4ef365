#pragma once

#include <optional>
#include <vector>

#include "common/reporter.h"
#include "pipeline/prepare/text_survey.h"
#include "pipeline/prepare/tokenizer_plan.h"
#include "tokenizer/training.h"

namespace verto::pipeline {

// The text for each tokenizer that the plan lacks, once the plan has chosen between one and two. Uses up the
// survey's sample.
std::vector<tokenizer::TokenizerText> take_tokenizer_texts(const Config& config, TokenizerPlan& plan,
                                                           TextSurvey& survey);

// Trains the tokenizers that the plan lacks. Throws Error if vocab_size cannot be met.
void train_missing_tokenizers(const Config& config, const std::vector<tokenizer::TokenizerText>& texts,
                              TokenizerPlan& plan, Reporter& reporter);

// Tokenizers to estimate lengths with, found in a few seconds. On little text they are the real ones, and
// complete the plan. Otherwise, or if vocab_size is refused, they are stand-ins, and the plan gains only
// sizes.
std::optional<tokenizer::TokenizerPair> tokenizers_for_estimates(
    const Config& config, const std::vector<tokenizer::TokenizerText>& texts, TokenizerPlan& plan,
    Findings& findings, Reporter& reporter);

}  // namespace verto::pipeline
