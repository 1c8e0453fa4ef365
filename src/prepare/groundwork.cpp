#include "prepare/groundwork.h"

#include <algorithm>

#include "prepare/raw_text.h"
#include "prepare/tokenizer_training.h"

namespace verto {

Groundwork lay_groundwork(const Config& config, Findings& findings) {
  Groundwork work{.corpora = find_corpora(config, findings)};
  findings.attempt([&] { work.run = read_run_state(config.run_folder()); });
  work.tokenizers = plan_tokenizers(config, work.run.checkpoint, findings);
  if (const std::optional<Manifest>& manifest = work.run.manifest) {
    // A file that cannot be hashed stays unknown, and the survey says why.
    Findings().attempt([&] {
      for (std::size_t index = 0; index < std::min(manifest->train.size(), work.corpora.train.size());
           ++index) {
        work.corpora.train[index].recognize(manifest->train[index]);
      }
      if (work.corpora.valid && manifest->valid) work.corpora.valid->recognize(*manifest->valid);
    });
  }
  return work;
}

void look_for_own_pieces(const Config& config, Groundwork& work) {
  for (Corpus* corpus : work.corpora.all()) {
    detect_own_pieces(*corpus, work.tokenizers.sides[0].tokenizer, work.tokenizers.sides[1].tokenizer,
                      config);
  }
}

void survey_corpora(const Config& config, Groundwork& work, bool for_estimates, Findings& findings,
                    Reporter& reporter) {
  TokenizerPlan& plan = work.tokenizers;
  const bool may_train = plan.needs_training() ||
                         (!plan.trained_on.empty() && work.corpora.training_identity() != plan.trained_on);
  look_for_own_pieces(config, work);
  work.survey = survey_text(config, work.corpora, {.tokenizer_sample = may_train, .estimates = for_estimates},
                            reporter);
  findings.add(work.survey->diagnostics);
  if (const auto identity = work.corpora.training_identity(); identity && may_train)
    plan.require_text(*identity);
  if (plan.needs_training()) work.tokenizer_texts = take_tokenizer_texts(plan, *work.survey);
  work.survey->tokenizer_sample = {};
}

}  // namespace verto
