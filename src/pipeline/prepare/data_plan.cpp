#include "pipeline/prepare/data_plan.h"

#include <algorithm>

#include "pipeline/clean/cleaning.h"
#include "pipeline/prepare/binarize.h"
#include "pipeline/prepare/changes.h"
#include "pipeline/prepare/checkpoint_guard.h"
#include "pipeline/prepare/estimate.h"
#include "pipeline/prepare/inputs.h"
#include "pipeline/prepare/stats_checks.h"
#include "pipeline/prepare/tokenizer_training.h"

namespace verto::pipeline {
namespace {

bool has_checkpoints_tokenizers(const Config& config, const DataPlan& plan) {
  Findings differences;
  guard_tokenizers(config, plan, differences);
  return plan.run.checkpoint && plan.tokenizers.is_complete() && !differences.has_errors();
}

void take_from_manifest(const Config& config, const DataPlan& plan, DataSummary& summary) {
  summary.stats = plan.run.manifest->stats;
  summary.data_identity = plan.run.manifest->data_identity;
  if (!config.data.test_pairs && !plan.corpora.test) summary.stats->test_pairs = 0;
  if (plan.survey) ScoredPairs(plan.survey->scored).measure(plan.tokenizers.pair(), *summary.stats);
}

// Only encoding everything shows whether a change reaches the pairs that a checkpoint was trained on.
void encode_without_writing(const Config& config, const DataPlan& plan, DataSummary& summary,
                            Reporter& reporter) {
  const tokenizer::TokenizerPair tokenizers = plan.tokenizers.pair();
  EncodedData data = encode_corpora(config, plan.corpora, tokenizers, plan.survey->exclusions, {}, reporter);
  data.held_out.complete_with(plan.survey->scored);
  data.held_out.measure(tokenizers, data.stats);
  summary.stats = std::move(data.stats);
  summary.data_identity = std::move(data.identity);
}

// What can be said of dropped pairs without a tokenizer.
void report_drops_of_text(const Config& config, const DataPlan& plan, Findings& findings) {
  for (std::size_t index = 0; index < plan.corpora.train.size(); ++index) {
    const Corpus& corpus = plan.corpora.train[index];
    if (!corpus.is_known()) continue;
    data::report_drops(plan.survey->sketches[index].counts, corpus.names, config.data, config.origins,
                       findings);
  }
}

void estimate_data(const Config& config, DataPlan& plan, DataSummary& summary, Findings& findings,
                   Reporter& reporter) {
  // Bounds on vocab_size, like all stats, would mislead with a corpus missing.
  const auto was_read = [](const CorpusSketch& sketch) { return sketch.counts.total() > 0; };
  const bool has_all_text =
      plan.survey->usable_pairs > 0 && std::ranges::all_of(plan.survey->sketches, was_read);
  for (std::size_t index = 0;
       index < plan.corpora.train.size() && !findings.has_errors() && !findings.allows("noisy-corpus");
       ++index) {
    const Corpus& corpus = plan.corpora.train[index];
    if (const auto warning = corpus.options.is_synthetic()
                                 ? std::nullopt
                                 : notice_noise(plan.survey->sketches[index].sample, corpus.names))
      findings.add(*warning);
  }
  std::optional<tokenizer::TokenizerPair> tokenizers;
  if (plan.tokenizers.is_complete()) {
    tokenizers = plan.tokenizers.pair();
  } else if (plan.tokenizers.needs_training() && has_all_text) {
    tokenizers = tokenizers_for_estimates(config, plan.tokenizer_texts, plan.tokenizers, findings, reporter);
  }
  if (!tokenizers) {
    report_drops_of_text(config, plan, findings);
    return;
  }
  const data::DataStats stats = estimate_stats(config, plan.corpora, *plan.survey, *tokenizers);
  if (has_all_text) {
    summary.stats = stats;
  } else {
    check_stats(config, plan.corpora, stats, findings);
  }
}

void find_stats(const Config& config, DataPlan& plan, DataSummary& summary, Findings& findings,
                Reporter& reporter) {
  if (is_up_to_date(config, plan)) {
    findings.add(plan.run.manifest->diagnostics);
  } else {
    survey_corpora(config, plan, /*for_estimates=*/true, findings, reporter);
  }
  const bool knows_the_pairs = plan.run.manifest && plan.corpora.training_identity() &&
                               plan.tokenizers.is_complete() && find_changes(config, plan).pairs.empty();
  if (knows_the_pairs) {
    take_from_manifest(config, plan, summary);
  } else if (has_checkpoints_tokenizers(config, plan) && plan.corpora.training_identity()) {
    encode_without_writing(config, plan, summary, reporter);
  } else {
    estimate_data(config, plan, summary, findings, reporter);
  }
}

void describe_state(const Config& config, const DataPlan& plan, DataSummary& summary) {
  std::vector<Evidence>& reasons = summary.reasons;
  reasons = plan.run.shard_damage;
  reasons.insert(reasons.end(), plan.run.validation_damage.begin(), plan.run.validation_damage.end());
  if (!reasons.empty()) {
    summary.state = ShardState::damaged;
  } else if (plan.run.manifest) {
    summary.state = is_up_to_date(config, plan) ? ShardState::current : ShardState::stale;
    if (summary.state == ShardState::current) summary.manifest = plan.run.manifest;
    reasons = find_changes(config, plan).all();
  }
}

}  // namespace

DataSummary with_inputs(DataSummary summary, const DataPlan& plan) {
  for (const Corpus* corpus : plan.corpora.all()) summary.previews[corpus->names.key] = corpus->preview;
  summary.source_tokenizer = plan.tokenizers.sides[0];
  summary.target_tokenizer = plan.tokenizers.sides[1];
  summary.is_joint = plan.tokenizers.is_joint();
  summary.shares_ids =
      summary.is_joint || (plan.tokenizers.is_complete() && plan.tokenizers.pair().shares_ids());
  return summary;
}

DataPlan plan_data(const RunState& run, Findings& findings, Reporter& reporter) {
  const Config& config = run.config;
  DataPlan plan = look_at_inputs(run, findings);
  DataSummary summary;
  if (!plan.corpora.train.empty())
    findings.attempt([&] { find_stats(config, plan, summary, findings, reporter); });
  if (summary.stats) check_stats(config, plan.corpora, *summary.stats, findings);
  if (!summary.is_estimate() && has_checkpoints_tokenizers(config, plan))
    guard_data(config, plan, summary.data_identity, findings);
  describe_state(config, plan, summary);
  plan.summary = with_inputs(std::move(summary), plan);
  for (const Diagnostic& found : findings.all()) plan.reported_codes.push_back(found.code);
  return plan;
}

}  // namespace verto::pipeline
