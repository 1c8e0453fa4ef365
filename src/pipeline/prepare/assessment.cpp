#include "pipeline/prepare/assessment.h"

#include <algorithm>

#include "pipeline/prepare/binarize.h"
#include "pipeline/prepare/changes.h"
#include "pipeline/prepare/checkpoint_guard.h"
#include "pipeline/prepare/estimate.h"
#include "pipeline/prepare/groundwork.h"
#include "pipeline/prepare/stats_checks.h"
#include "pipeline/prepare/tokenizer_training.h"

namespace verto {
namespace {

bool has_checkpoints_tokenizers(const Config& config, const Groundwork& work) {
  Findings differences;
  guard_tokenizers(config, work, differences);
  return work.run.checkpoint && work.tokenizers.is_complete() && !differences.has_errors();
}

void take_from_manifest(const Config& config, const Groundwork& work, DataAssessment& assessment) {
  assessment.stats = work.run.manifest->stats;
  assessment.data_identity = work.run.manifest->data_identity;
  if (!config.data.test_pairs && !work.corpora.test) assessment.stats->test_pairs = 0;
  if (work.survey) ScoredPairs(work.survey->scored).measure(work.tokenizers.pair(), *assessment.stats);
}

// Only encoding everything shows whether a change reaches the pairs that a checkpoint was trained on.
void encode_without_writing(const Config& config, const Groundwork& work, DataAssessment& assessment,
                            Reporter& reporter) {
  const TokenizerPair tokenizers = work.tokenizers.pair();
  EncodedData data = encode_corpora(config, work.corpora, tokenizers, work.survey->exclusions, {}, reporter);
  data.held_out.complete_with(work.survey->scored);
  data.held_out.measure(tokenizers, data.stats);
  assessment.stats = std::move(data.stats);
  assessment.data_identity = std::move(data.identity);
}

// What can be said of dropped pairs without a tokenizer.
void report_drops_of_text(const Config& config, const Groundwork& work, Findings& findings) {
  for (std::size_t index = 0; index < work.corpora.train.size(); ++index) {
    const Corpus& corpus = work.corpora.train[index];
    if (!corpus.is_known()) continue;
    report_drops(work.survey->sketches[index].counts, corpus.names, config.data, config.origins, findings);
  }
}

void estimate_data(const Config& config, Groundwork& work, DataAssessment& assessment, Findings& findings,
                   Reporter& reporter) {
  // Bounds on vocab_size, like all figures, would mislead with a corpus missing.
  const auto was_read = [](const CorpusSketch& sketch) { return sketch.counts.total() > 0; };
  const bool has_all_text =
      work.survey->usable_pairs > 0 && std::ranges::all_of(work.survey->sketches, was_read);
  std::optional<TokenizerPair> tokenizers;
  if (work.tokenizers.is_complete()) {
    tokenizers = work.tokenizers.pair();
  } else if (work.tokenizers.needs_training() && has_all_text) {
    tokenizers = tokenizers_for_estimates(config, work.tokenizer_texts, work.tokenizers, findings, reporter);
  }
  if (!tokenizers) {
    report_drops_of_text(config, work, findings);
    return;
  }
  const DataStats stats = estimate_stats(config, work.corpora, *work.survey, *tokenizers);
  if (has_all_text) {
    assessment.stats = stats;
  } else {
    check_stats(config, work.corpora, stats, findings);
  }
}

void find_stats(const Config& config, Groundwork& work, DataAssessment& assessment, Findings& findings,
                Reporter& reporter) {
  if (is_up_to_date(config, work)) {
    findings.add(work.run.manifest->diagnostics);
  } else {
    survey_corpora(config, work, /*for_estimates=*/true, findings, reporter);
  }
  const bool knows_the_pairs = work.run.manifest && work.corpora.training_identity() &&
                               work.tokenizers.is_complete() && find_changes(config, work).pairs.empty();
  if (knows_the_pairs) {
    take_from_manifest(config, work, assessment);
  } else if (has_checkpoints_tokenizers(config, work) && work.corpora.training_identity()) {
    encode_without_writing(config, work, assessment, reporter);
  } else {
    estimate_data(config, work, assessment, findings, reporter);
  }
}

void describe_state(const Config& config, const Groundwork& work, DataAssessment& assessment) {
  std::vector<Evidence>& reasons = assessment.reasons;
  reasons = work.run.shard_damage;
  reasons.insert(reasons.end(), work.run.validation_damage.begin(), work.run.validation_damage.end());
  if (!reasons.empty()) {
    assessment.state = ShardState::damaged;
  } else if (work.run.manifest) {
    assessment.state = is_up_to_date(config, work) ? ShardState::current : ShardState::stale;
    reasons = find_changes(config, work).all();
  }
}

}  // namespace

DataAssessment assess_data(const Config& config, Findings& findings, Reporter& reporter) {
  DataAssessment assessment{.groundwork = std::make_shared<Groundwork>(lay_groundwork(config, findings))};
  Groundwork& work = *assessment.groundwork;
  if (!work.corpora.train.empty()) {
    findings.attempt([&] { find_stats(config, work, assessment, findings, reporter); });
  }
  if (assessment.stats) check_stats(config, work.corpora, *assessment.stats, findings);
  assessment.is_estimate = assessment.data_identity.empty();
  if (!assessment.is_estimate && has_checkpoints_tokenizers(config, work)) {
    guard_data(config, work, assessment.data_identity, findings);
  }
  describe_state(config, work, assessment);
  for (const Corpus* corpus : work.corpora.all()) assessment.previews[corpus->names.key] = corpus->preview;
  assessment.source_tokenizer = work.tokenizers.sides[0].choice;
  assessment.target_tokenizer = work.tokenizers.sides[1].choice;
  assessment.is_joint = work.tokenizers.is_joint();
  assessment.shares_ids =
      assessment.is_joint || (work.tokenizers.is_complete() && work.tokenizers.pair().shares_ids());
  for (const Diagnostic& found : findings.all()) work.reported_codes.push_back(found.code);
  return assessment;
}

}  // namespace verto
