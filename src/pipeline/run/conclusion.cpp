#include "pipeline/run/conclusion.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/safe_write.h"
#include "common/text.h"
#include "pipeline/plan/directions.h"
#include "pipeline/plan/planning.h"
#include "pipeline/run/resumption.h"
#include "training/early_stopping.h"
#include "training/schedule.h"
#include "training/verdict.h"
#include "translate/loaded_model.h"

namespace verto::pipeline {
namespace {

std::string describe_scores(const training::ValidationResult& result) {
  return fmt::format("loss {:.3f}, BLEU {:.1f}, chrF {:.1f}", result.loss, result.bleu, result.chrf);
}

}  // namespace

std::optional<training::ValidationResult> conclude_run(const TrainPlan& train_plan, const RunFolder& run,
                                                       const data::Manifest& manifest,
                                                       const training::TrainingState& state,
                                                       Reporter& reporter) {
  if (const auto unseen = notice_unseen_pairs(
          train_plan, data::epochs_done(state.position, train_plan.summary->length.pairs_per_epoch)))
    reporter.report(*unseen);
  if (state.best && state.best->step == 0) {
    reporter.report(Diagnostic::warning("no-gain", "fine-tuning never beat the model that it started from")
                        .at(run.model().string(), "holds the weights of that model")
                        .fixed_by("it may know this kind of text already; otherwise add pairs, or try a "
                                  "lower train.learning_rate"));
  }
  if (const auto warning = state.best && state.initial
                               ? training::notice_forgetting(*state.initial, *state.best)
                               : std::nullopt)
    reporter.report(*warning);
  if (state.best) translate::store_alignment_heads(run.model());

  const data::ValidationText text = data::read_test_text(run.shards(), manifest);
  if (text.sources.empty() || !state.best) return std::nullopt;
  const model::Model best = model::load_model(run.model());
  const training::Validator validator(text, test_parts(train_plan, manifest.stats),
                                      best.description.tokenizers, best.description.info);
  training::ValidationResult result = measure_model(best, train_plan.config, validator, reporter);
  const Json scores{{"step", result.step},
                    {"pairs", text.sources.size()},
                    {"loss", result.loss},
                    {"bleu", result.bleu},
                    {"chrf", result.chrf}};
  write_file(run.test_scores(), dump_json(scores, 2) + '\n');
  return result;
}

void say_results(const RunFolder& run, const training::TrainingState& state, bool has_finished,
                 const std::optional<training::ValidationResult>& test, Reporter& reporter) {
  if (!state.best) return;
  if (const auto verdict = has_finished ? training::verdict_on(state) : std::nullopt)
    reporter.say(
        fmt::format("verdict: {}; {}\n  next: {}", verdict->name(), verdict->reason, verdict->advice));
  if (state.initial) reporter.say("before fine-tuning: validation " + describe_scores(*state.initial));
  reporter.say(fmt::format("{} is the best model, from step {}: validation {}", run.model().string(),
                           state.best->step, describe_scores(*state.best)));
  const std::vector<training::SetScores> initial = state.initial.value_or(training::ValidationResult()).sets;
  for (const training::SetScores& set : state.best->sets) {
    const auto before = std::ranges::find(initial, set.name, &training::SetScores::name);
    const auto score = [&](double training::SetScores::* which) {
      return (before == initial.end() ? "" : fmt::format("{:.1f} → ", *before.*which)) +
             fmt::format("{:.1f}", set.*which);
    };
    reporter.say(fmt::format("  {}: BLEU {}, chrF {}", printable(set.name), score(&training::SetScores::bleu),
                             score(&training::SetScores::chrf)));
  }
  if (test) reporter.say("on data.test it has " + describe_scores(*test));
}

}  // namespace verto::pipeline
