#include "pipeline/prepare/groundwork.h"

#include <algorithm>

#include "pipeline/prepare/raw_text.h"
#include "pipeline/prepare/tokenizer_training.h"

namespace verto {

namespace {

// These rules are part of how a corpus is read, so that a change of them has it read again.
void settle_rules(const Config& config, Groundwork& work) {
  Corpora& corpora = work.corpora;
  if (work.run.checkpoint) corpora.preparation = work.run.checkpoint->info.preparation;
  if (work.run.checkpoint && work.run.manifest) corpora.settled_overlap = work.run.manifest->overlap;
  const bool is_first = corpora.preparation == 1;
  corpora.drops_overlap = !is_first && !Findings(config.allow).allows("valid-in-train");
  if (is_first) return;

  const auto form_of = [](const TokenizerSide& side) {
    return side.is_given && side.tokenizer ? side.tokenizer->normalization() : Normalization::nfc;
  };
  const std::array forms{form_of(work.tokenizers.sides[0]), form_of(work.tokenizers.sides[1])};
  for (Corpus* corpus : corpora.all()) {
    corpus->normalization = forms;
    corpus->record.reading["normalization"] =
        name_of(forms[0], normalization_choices()) + " " + name_of(forms[1], normalization_choices());
    if (corpora.drops_overlap && !corpus->names.key.starts_with("data.train"))
      corpus->record.reading["overlap"] = "dropped";
  }
}

}  // namespace

Groundwork lay_groundwork(const Config& config, Findings& findings) {
  Groundwork work{.corpora = find_corpora(config, findings)};
  findings.attempt([&] { work.run = read_run_state(config.run_folder()); });
  work.tokenizers = plan_tokenizers(config, work.run.checkpoint, findings);
  settle_rules(config, work);
  for (Corpus* corpus : work.corpora.all()) preview_corpus(*corpus, config, findings);
  if (const std::optional<Manifest>& manifest = work.run.manifest) {
    // A file that cannot be hashed stays unknown, and the survey says why.
    Findings().attempt([&] {
      for (std::size_t index = 0; index < std::min(manifest->train.size(), work.corpora.train.size());
           ++index) {
        work.corpora.train[index].recognize(manifest->train[index]);
      }
      if (work.corpora.valid && manifest->valid) work.corpora.valid->recognize(*manifest->valid);
      if (work.corpora.test && manifest->test) work.corpora.test->recognize(*manifest->test);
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
