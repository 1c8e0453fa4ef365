#include "pipeline/plan/train_plan.h"

#include <algorithm>
#include <cmath>

#include "pipeline/config/inheritance.h"
#include "pipeline/plan/config_checks.h"
#include "pipeline/plan/directions.h"
#include "pipeline/plan/fine_tuning.h"
#include "pipeline/plan/memory_check.h"
#include "pipeline/plan/method_checks.h"
#include "pipeline/plan/planning.h"
#include "pipeline/plan/resolve.h"
#include "pipeline/plan/resume_checks.h"
#include "pipeline/plan/tagging.h"

namespace verto::pipeline {
namespace {

// `architecture` with the config's sizes. A vocabulary that is not known stays as it is.
model::Architecture with_config(model::Architecture architecture, const Config& config,
                                const DataSummary& data) {
  architecture = config.model.applied_to(architecture);
  architecture.source_vocab = data.source_tokenizer.size.value_or(architecture.source_vocab);
  architecture.target_vocab = data.target_tokenizer.size.value_or(architecture.target_vocab);
  return architecture;
}

// What a config does not set, for a model trained from random weights.
model::Architecture fresh_architecture(const Config& config) {
  const std::int64_t vocab = config.tokenizer.vocab_size.value_or(1);
  return {.source_vocab = vocab,
          .target_vocab = vocab,
          .embedding_scale = std::sqrt(static_cast<double>(config.model.architecture.width)),
          .source_end = 0,
          .decoder_start = 0};
}

// An inherited model keeps its marker ids on each side where it keeps its tokenizer.
void take_markers(const DataSummary& data, const std::optional<BaseModel>& base_model,
                  model::Architecture& architecture) {
  const TokenizerChoice& source = data.source_tokenizer;
  const TokenizerChoice& target = data.target_tokenizer;
  const bool keeps_source = base_model && base_model->model.tokenizers.source.identity() == source.identity;
  const bool keeps_target = base_model && base_model->model.tokenizers.target.identity() == target.identity;
  if (!keeps_source && source.tokenizer &&
      (architecture.source_end || (base_model && !base_model->model.info.marks.empty())))
    architecture.source_end = source.tokenizer->end_id();
  if (!keeps_target && target.tokenizer) {
    if (architecture.decoder_start) architecture.decoder_start = target.tokenizer->start_id();
    architecture.target_end = target.tokenizer->end_id();
    architecture.banned_ids.clear();
  }
  if (keeps_target) {
    // A banned id that the corpus can hold would make the loss infinite.
    const TokenIds never_in_text = base_model->model.tokenizers.target.forbidden_ids();
    std::erase_if(architecture.banned_ids,
                  [&](TokenId id) { return !std::ranges::binary_search(never_in_text, id); });
  }
}

void settle_architecture(TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  model::Architecture& architecture = train_plan.architecture;
  if (train_plan.checkpoint) {
    architecture = with_config(train_plan.checkpoint->model.info.architecture, config, train_plan.data);
    keep_tags(train_plan, findings);
    compare_with_checkpoint(*train_plan.checkpoint, config, architecture, train_plan.data, findings);
    return;
  }
  const std::optional<BaseModel>& base_model = train_plan.base_model;
  architecture = with_config(base_model ? base_model->model.info.architecture : fresh_architecture(config),
                             config, train_plan.data);
  take_markers(train_plan.data, base_model, architecture);
  reserve_tags(train_plan, base_model, findings);
  if (base_model) compare_with_base_model(config, *base_model, findings);
}

Situation situation_of(const TrainPlan& train_plan, const Host& host) {
  const DataSummary& data = train_plan.data;
  const Workload workload = workload_of(train_plan.config, *data.stats);
  return {.pairs = workload.epoch.pairs,
          .tokens = std::max(workload.epoch.source_tokens, workload.epoch.target_tokens),
          .long_sentence = workload.long_sentence,
          // An estimate may have missed the longest.
          .longest_sentence = data.is_estimate()
                                  ? train_plan.config.data.max_length +
                                        std::max(workload.source_markers, workload.target_markers)
                                  : workload.longest_sentence,
          .valid_pairs = data.stats->valid_pairs,
          .source_vocab = data.source_tokenizer.size.value_or(1),
          .target_vocab = data.target_tokenizer.size.value_or(1),
          .has_joint_tokenizer = data.is_joint,
          .host = host,
          .base = train_plan.base_model ? std::optional(train_plan.base_model->model.info.architecture)
                                        : std::nullopt};
}

}  // namespace

TrainPlan plan_training(const RunState& run, const DataSummary& data, const Host& host, Findings& findings) {
  const Config& config = run.config;
  TrainPlan train_plan{
      .config = config, .data = data, .base_model = run.base_model, .checkpoint = run.checkpoint};
  if (run.checkpoint)
    restore_resolved(train_plan.config, run.checkpoint->state.settings, run.checkpoint->model.folder.string(),
                     host);
  check_tying(config, train_plan.data.shares_ids, findings);

  if (train_plan.data.stats && !train_plan.checkpoint) {
    const Situation situation = situation_of(train_plan, host);
    if (situation.pairs > 0) train_plan.advice = fit_settings(train_plan.config, situation);
  }
  resolve_remaining(train_plan.config, train_plan.data.is_joint, host);
  check_methods(train_plan, findings);
  settle_architecture(train_plan, findings);
  check_directions(train_plan, findings);
  settle_tuning(train_plan, findings);
  if (train_plan.data.stats) {
    plan_run(train_plan, host, findings);
  } else {
    check_memory(train_plan.config, train_plan.architecture, 1, host, findings);
  }
  return train_plan;
}

}  // namespace verto::pipeline
