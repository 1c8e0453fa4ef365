#include "pipeline/prepare/inputs.h"

#include <algorithm>

#include "pipeline/prepare/raw_text.h"
#include "pipeline/prepare/tokenizer_training.h"

namespace verto::pipeline {

namespace {

// These rules are part of how a corpus is read, so that a change of them has it read again.
void settle_rules(const Config& config, DataPlan& data) {
  Corpora& corpora = data.corpora;
  if (data.run.checkpoint) corpora.preparation = data.run.checkpoint->model.info.preparation;
  if (data.run.checkpoint && data.run.manifest) corpora.settled_overlap = data.run.manifest->overlap;
  const bool is_first = corpora.preparation == 1;
  corpora.drops_overlap = !is_first && !Findings(config.allow).allows("valid-in-train");
  if (is_first) return;

  const auto form_of = [](const TokenizerChoice& side) {
    return side.is_given && side.tokenizer ? side.tokenizer->normalization() : tokenizer::Normalization::nfc;
  };
  const std::array forms{form_of(data.tokenizers.sides[0]), form_of(data.tokenizers.sides[1])};
  for (Corpus* corpus : corpora.all()) {
    corpus->normalization = forms;
    corpus->record.reading["normalization"] = name_of(forms[0], tokenizer::normalization_choices()) + " " +
                                              name_of(forms[1], tokenizer::normalization_choices());
    if (corpora.drops_overlap && !corpus->names.key.starts_with("data.train"))
      corpus->record.reading["overlap"] = "dropped";
  }
}

}  // namespace

DataPlan look_at_inputs(const RunState& run, Findings& findings) {
  const Config& config = run.config;
  DataPlan data{run, find_corpora(config, findings)};
  data.tokenizers = plan_tokenizers(run, findings);
  settle_rules(config, data);
  Findings notes;
  for (Corpus* corpus : data.corpora.all()) preview_corpus(*corpus, config, notes);
  findings.add(data.notes = notes.all());
  if (const std::optional<data::Manifest>& manifest = data.run.manifest) {
    // A file that cannot be hashed stays unknown, and the survey says why.
    Findings().attempt([&] {
      for (std::size_t index = 0; index < std::min(manifest->train.size(), data.corpora.train.size());
           ++index) {
        data.corpora.train[index].recognize(manifest->train[index]);
      }
      for (std::size_t index = 0; index < std::min(manifest->valid.size(), data.corpora.valid.size());
           ++index)
        data.corpora.valid[index].recognize(manifest->valid[index]);
      if (data.corpora.test && manifest->test) data.corpora.test->recognize(*manifest->test);
    });
  }
  return data;
}

void look_for_own_pieces(const Config& config, DataPlan& data) {
  for (Corpus* corpus : data.corpora.all()) {
    detect_own_pieces(*corpus, data.tokenizers.sides[0].tokenizer, data.tokenizers.sides[1].tokenizer,
                      config);
  }
}

void survey_corpora(const Config& config, DataPlan& data, bool for_estimates, Findings& findings,
                    Reporter& reporter) {
  TokenizerPlan& plan = data.tokenizers;
  const bool may_train = plan.needs_training() ||
                         (!plan.trained_on.empty() && data.corpora.training_identity() != plan.trained_on);
  look_for_own_pieces(config, data);
  data.survey = survey_text(config, data.corpora, {.tokenizer_sample = may_train, .estimates = for_estimates},
                            reporter);
  findings.add(data.survey->diagnostics);
  if (const auto identity = data.corpora.training_identity(); identity && may_train)
    plan.require_text(*identity);
  if (plan.needs_training()) data.tokenizer_texts = take_tokenizer_texts(config, plan, *data.survey);
  data.survey->tokenizer_sample = {};
}

}  // namespace verto::pipeline
