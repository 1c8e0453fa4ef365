#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/prepare/corpora.h"
#include "pipeline/prepare/run_state.h"
#include "pipeline/prepare/text_survey.h"
#include "pipeline/prepare/tokenizer_plan.h"
#include "tokenizer/training.h"

namespace verto {

// All that is known before anything is written. It does not refer to the config that it came from.
struct Groundwork {
  RunState run;
  Corpora corpora;
  TokenizerPlan tokenizers;
  std::optional<TextSurvey> survey;            // unset until the text has been read
  std::vector<TokenizerText> tokenizer_texts;  // from the survey, if the tokenizers need training
  std::vector<std::string> reported_codes;     // of what the user has been told
};

// Looks at the run folder, the tokenizers and the corpora's sizes, times and first pairs.
Groundwork lay_groundwork(const Config& config, Findings& findings);

// Finds the sides that are written in the tokenizers' pieces. Comes before any pass over the text.
void look_for_own_pieces(const Config& config, Groundwork& work);

// Reads and checks all the text.
void survey_corpora(const Config& config, Groundwork& work, bool for_estimates, Findings& findings,
                    Reporter& reporter);

}  // namespace verto
