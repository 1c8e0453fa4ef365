#include "pipeline/prepare/prepare.h"

#include <algorithm>

#include "pipeline/prepare/binarize.h"
#include "pipeline/prepare/changes.h"
#include "pipeline/prepare/checkpoint_guard.h"
#include "pipeline/prepare/rebuild.h"
#include "pipeline/prepare/tokenizer_training.h"

namespace verto {
namespace {

// Tells the user of findings whose kind is new to them.
void tell_news(const Findings& findings, Groundwork& work, Reporter& reporter) {
  const std::vector<std::string> told = work.reported_codes;
  for (const Diagnostic& found : findings.all()) {
    if (std::ranges::find(told, found.code) != told.end()) continue;
    reporter.report(found);
    work.reported_codes.push_back(found.code);
  }
}

void say_why(const Config& config, const Groundwork& work, Findings& findings) {
  Diagnostic damaged = Diagnostic::warning("damaged-shards", "the prepared data is damaged")
                           .fixed_by("nothing is needed: it is made again from the corpus");
  damaged.evidence = work.run.shard_damage.empty() ? work.run.validation_damage : work.run.shard_damage;
  if (!damaged.evidence.empty()) findings.add(damaged);

  Diagnostic stale = Diagnostic::note("stale-shards", "the prepared data is out of date")
                         .fixed_by("nothing is needed: it is made again from the corpus");
  stale.evidence = find_changes(config, work).all();
  if (!stale.evidence.empty()) findings.add(stale);
}

PreparedData bring_up_to_date(const Config& config, Groundwork& work, Findings& earlier, Reporter& reporter) {
  guard_tokenizers(config, work, earlier);
  earlier.throw_if_errors();
  // A change that a checkpoint may yet refuse is announced only once it has passed.
  const bool may_be_refused = work.run.checkpoint && !find_changes(config, work).pairs.empty();
  if (!may_be_refused) say_why(config, work, earlier);
  tell_news(earlier, work, reporter);

  Findings later(config.allow);
  if (work.tokenizers.needs_training()) {
    train_missing_tokenizers(config, work.tokenizer_texts, work.tokenizers, reporter);
  }
  work.tokenizer_texts = {};
  const bool keeps_shards = can_keep_shards(config, work);
  PreparedData prepared{
      keeps_shards ? refresh_shards(config, work, later) : rebuild_shards(config, work, later, reporter),
      work.tokenizers.pair(), !keeps_shards};
  if (may_be_refused) say_why(config, work, later);
  tell_news(later, work, reporter);
  return prepared;
}

// With given tokenizers and nothing to compare or protect, the pass that encodes can also check the text.
bool can_take_one_pass(const Groundwork& work) {
  return !work.run.manifest && !work.run.checkpoint && work.tokenizers.is_complete() &&
         work.tokenizers.trained_on.empty() && work.corpora.are_found();
}

PreparedData prepare_in_one_pass(const Config& config, Groundwork& work, Findings& findings,
                                 Reporter& reporter) {
  look_for_own_pieces(config, work);
  try {
    return bring_up_to_date(config, work, findings, reporter);
  } catch (const Error& error) {
    if (error.cause() == Cause::system || work.survey) throw;
    // The pass stopped at its first problem. The user is owed them all.
    Findings all(config.allow);
    survey_corpora(config, work, /*for_estimates=*/false, all, reporter);
    all.add(error.diagnostics());
    throw Error(all.all());
  }
}

PreparedData prepare_afresh(const Config& config, std::vector<std::string> reported_codes, bool verifies,
                            Reporter& reporter) {
  Findings findings(config.allow);
  Groundwork work = lay_groundwork(config, findings);
  work.reported_codes = std::move(reported_codes);
  if (!findings.has_errors() && can_take_one_pass(work))
    return prepare_in_one_pass(config, work, findings, reporter);
  if (verifies) work.run.verify_shards(config.run_folder(), preparation_threads(config));
  if (is_up_to_date(config, work)) {
    findings.add(work.run.manifest->diagnostics);
  } else {
    survey_corpora(config, work, /*for_estimates=*/false, findings, reporter);
  }
  return bring_up_to_date(config, work, findings, reporter);
}

}  // namespace

bool has_all_inputs(const Config& config) {
  Findings ignored;
  const auto is_absent = [](const std::string& model) { return !model.empty() && !is_file(model); };
  return find_corpora(config, ignored).are_found() && !is_absent(config.tokenizer.source_model) &&
         !is_absent(config.tokenizer.target_model);
}

PreparedData prepare_data(const Config& config, Reporter& reporter) {
  return prepare_afresh(config, {}, /*verifies=*/true, reporter);
}

PreparedData prepare_data(const Config& config, const DataAssessment& assessment, Reporter& reporter) {
  Groundwork work = assessment.groundwork ? std::exchange(*assessment.groundwork, {}) : Groundwork();
  // The assessment may be older than the lock, and another process may have used the folder since.
  if (work.corpora.train.empty() || !read_run_state(config.run_folder()).is_same_as(work.run)) {
    return prepare_afresh(config, std::move(work.reported_codes), /*verifies=*/false, reporter);
  }
  Findings findings(config.allow);
  return bring_up_to_date(config, work, findings, reporter);
}

}  // namespace verto
