#include "pipeline/plan/planning.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "data/transforms/both_directions.h"
#include "model/tags.h"
#include "model/tensor_table.h"
#include "pipeline/config/keys.h"
#include "pipeline/plan/coverage.h"
#include "pipeline/plan/memory_check.h"
#include "pipeline/plan/method_checks.h"
#include "pipeline/plan/resolve.h"
#include "pipeline/plan/sampling_forecast.h"
#include "training/schedule.h"

namespace verto::pipeline {
namespace {

void check_repeats(const Config& config, const data::DataStats& stats, const Workload& workload,
                   Findings& findings) {
  for (std::size_t index = 0; index < stats.corpora.size(); ++index) {
    const std::int64_t pairs = stats.corpora[index].pairs;
    if (pairs == 0 || workload.places[index] > 0) continue;
    const std::string key = corpus_section(index) + ".repeat";
    findings.add(
        Diagnostic::error("empty-epoch", fmt::format("{} leaves no pair of that corpus in an epoch", key))
            .at(config.origins.of(key),
                fmt::format("is {}, of {}", config.data.train[index].repeat, format_count(pairs, "pair")))
            .fixed_by("raise it", {key + "=1"}));
  }
}

void check_batch_size(const Config& config, const Workload& workload, Findings& findings) {
  const std::int64_t longest = workload.longest_sentence;
  const auto refuse = [&](const std::string& key, std::int64_t tokens, std::string advice,
                          std::vector<std::string> settings) {
    findings.add(
        Diagnostic::error("batch-too-small", "a batch cannot hold the longest pair")
            .at(config.origins.of(key), fmt::format("is {}", tokens))
            .at("data.train", fmt::format("has a sentence of {} tokens, with its end marker", longest))
            .fixed_by(std::move(advice), std::move(settings)));
  };
  if (const std::int64_t tokens = *config.train.batch_tokens; tokens < longest) {
    const std::int64_t enough = std::max(usual_batch_tokens, longest);
    refuse("train.batch_tokens", tokens,
           fmt::format("it counts tokens, not sentences: raise it to {}, and for {} a batch also set "
                       "train.batch_sentences to {}",
                       enough, format_count(tokens, "sentence"), tokens),
           {fmt::format("train.batch_tokens={}", enough), fmt::format("train.batch_sentences={}", tokens)});
  }
  if (const auto tokens = config.train.update_tokens; tokens && *tokens < longest) {
    refuse("train.update_tokens", *tokens,
           "it counts tokens, not batches: give a multiple of train.batch_tokens, or leave it out",
           {"train.update_tokens=auto"});
  }
}

double share_of_corpora_seen(double epochs, const data::DataStats& stats, const Workload& workload) {
  double unseen = 0;
  for (std::size_t index = 0; index < stats.corpora.size(); ++index) {
    const auto pairs = static_cast<double>(stats.corpora[index].pairs);
    const auto places = static_cast<double>(workload.places[index]);
    if (epochs < 1 || epochs * places < pairs)
      unseen += pairs * (1 - share_seen(epochs, places / std::max(pairs, 1.0)));
  }
  return 1 - (unseen / static_cast<double>(stats.kept().pairs));
}

// Says what keeps pairs from being seen: the run's limit, and each repeat that is too low for it.
Diagnostic partial_epoch(const TrainPlan& train_plan, const Workload& workload, const RunLength& length,
                         const Evidence& limit) {
  const Config& config = train_plan.config;
  Diagnostic warning =
      Diagnostic::warning("partial-epoch", describe_coverage(length)).at(limit.origin, limit.fact);
  double enough = 1;
  for (std::size_t index = 0; index < workload.places.size(); ++index) {
    const auto pairs = static_cast<double>(train_plan.data.stats->corpora[index].pairs);
    if (workload.places[index] == 0) continue;
    const double needed = std::ceil(pairs / static_cast<double>(workload.places[index]));
    enough = std::max(enough, needed);
    if (needed <= std::max(1.0, *length.epochs)) continue;
    warning = warning.at(
        config.origins.of(corpus_section(index) + ".repeat"),
        fmt::format("is {}, so that corpus takes {} epochs", config.data.train[index].repeat, needed));
  }
  if (length.is_by_clock) {
    const double minutes = to_two_digits(1.1 * *config.train.max_minutes * enough / *length.epochs);
    return warning.fixed_by(
        fmt::format("to see every pair, raise train.max_minutes to about {}{}", minutes,
                    config.train.init_from.empty() && config.model.architecture.width > 128
                        ? ", or choose a smaller model.preset"
                        : ""),
        {fmt::format("train.max_minutes={}", minutes)});
  }
  return warning.fixed_by(
      fmt::format("to see every pair, set train.epochs to {} or more and leave train.max_steps out", enough),
      {fmt::format("train.epochs={}", std::max(enough, config.train.epochs.value_or(1))),
       "train.max_steps=auto"});
}

Evidence minutes_limit(const Config& config) {
  return {config.origins.of("train.max_minutes"), fmt::format("is {}", config.train.max_minutes.value_or(0))};
}

// Shortens the run to what its minutes allow, at the pace that it has had so far or else at an estimated one.
void apply_minutes_limit(const TrainPlan& train_plan, const Workload& workload, const Host& host,
                         RunLength& length) {
  const training::TrainOptions& train = train_plan.config.train;
  if (!train.max_minutes) return;
  const training::TrainingState state =
      train_plan.checkpoint ? train_plan.checkpoint->state : training::TrainingState();
  const double done = data::epochs_done(state.position, length.pairs_per_epoch);
  const auto tokens =
      static_cast<double>(std::max(workload.epoch.source_tokens, workload.epoch.target_tokens));
  const double seconds_per_epoch =
      done > 0 && state.seconds > 0
          ? state.seconds / done
          : tokens * estimate_seconds_per_token(train, train_plan.architecture, host, speed_for(train, host));
  const double epochs_left = std::max((*train.max_minutes * 60) - state.seconds, 0.0) / seconds_per_epoch;
  if (length.epochs && *length.epochs <= done + epochs_left) return;
  length.epochs = done + epochs_left;
  length.steps =
      state.step + static_cast<std::int64_t>(
                       std::min(std::ceil(epochs_left * static_cast<double>(length.steps_per_epoch)), 1e18));
  length.is_by_clock = true;
}

void check_run_length(const TrainPlan& train_plan, const Workload& workload, const RunLength& length,
                      Findings& findings) {
  if (!length.steps) return;
  const Config& config = train_plan.config;
  const training::TrainOptions& train = config.train;
  const bool steps_end_it = train.max_steps && *train.max_steps <= *length.steps;
  const Evidence limit =
      length.is_by_clock ? minutes_limit(config)
      : steps_end_it
          ? Evidence{config.origins.of("train.max_steps"), fmt::format("is {}", *train.max_steps)}
          : Evidence{config.origins.of("train.epochs"), fmt::format("is {}", train.epochs.value_or(0))};
  if (*length.share_seen < 1) findings.add(partial_epoch(train_plan, workload, length, limit));
  if (*train.warmup_steps > *length.steps) {
    const std::int64_t fitting = std::max<std::int64_t>(1, *length.steps / 6);
    findings.add(
        Diagnostic::warning("warmup-too-long",
                            "the run ends before the learning rate has warmed up to its peak")
            .at(config.origins.of("train.warmup_steps"), fmt::format("is {}", *train.warmup_steps))
            .at(limit.origin,
                fmt::format("{}, so the run has {}", limit.fact, format_count(*length.steps, "step")))
            .fixed_by(
                fmt::format("that warm-up suits a longer run: set it to {}, or train for longer", fitting),
                {fmt::format("train.warmup_steps={}", fitting)}));
  }
}

std::string describe_stopping(const Config& config) {
  const training::TrainOptions& train = config.train;
  std::vector<std::string> limits;
  if (train.epochs) limits.push_back(fmt::format("{} epoch{}", *train.epochs, *train.epochs == 1 ? "" : "s"));
  if (train.max_steps) limits.push_back(format_count(*train.max_steps, "step"));
  if (train.max_minutes) limits.push_back(format_duration(*train.max_minutes * 60) + " of training");
  if (train.patience) {
    limits.push_back(fmt::format("{} without a better {}", format_count(*train.patience, "validation"),
                                 name_of(train.valid_metric, training::valid_metric_choices())));
  }
  return fmt::format("after {}{}", fmt::join(limits, " or "),
                     limits.size() > 1 ? ", whichever is first" : "");
}

std::string files_of(const data::CorpusOptions& corpus) {
  std::string files =
      corpus.path.empty() ? fmt::format("{} and {}", corpus.source, corpus.target) : corpus.path;
  if (corpus.is_synthetic())
    files = fmt::format("{}{}, translated by {}", corpus.source, corpus.target,
                        fmt::join(corpus.translate_with, " and "));
  return corpus.name.empty() ? files : fmt::format("{} ({})", corpus.name, files);
}

void describe_data(const TrainPlan& train_plan, const Workload& workload, PlanSummary& plan) {
  const data::DataStats& stats = *train_plan.data.stats;
  const data::DataOptions& data = train_plan.config.data;
  std::map<std::string, CorpusPreview> previews = train_plan.data.previews;
  plan.is_estimate = train_plan.data.is_estimate();
  plan.pairs_kept = stats.kept().pairs;
  plan.pairs_dropped = stats.dropped;
  std::erase_if(plan.pairs_dropped, [](const auto& reason) { return reason.second == 0; });
  for (std::size_t index = 0; index < stats.corpora.size(); ++index) {
    plan.corpora.push_back(
        {.name = files_of(data.train[index]),
         .pairs = stats.corpora[index].pairs,
         .repeat = data.train[index].repeat,
         .share = static_cast<double>(workload.places[index]) / static_cast<double>(workload.epoch.pairs),
         .tag = model::tag_name(data.train[index].tag),
         .preview = previews[corpus_section(index)]});
  }
  plan.source_lengths = stats.source_lengths;
  plan.target_lengths = stats.target_lengths;
  plan.valid_pairs = stats.valid_pairs;
  for (std::size_t index = 0; index < std::min(data.valid.size(), stats.valid_sets.size()); ++index)
    plan.valid_sets.push_back({.name = files_of(data.valid[index]),
                               .pairs = stats.valid_sets[index].pairs,
                               .preview = previews[valid_section(index)]});
  plan.test_pairs = stats.test_pairs;
  if (data.test) plan.test_name = files_of(*data.test);
  plan.test_preview = previews["data.test"];
  plan.has_joint_tokenizer = train_plan.data.is_joint;
}

void describe_training(const TrainPlan& train_plan, PlanSummary& plan) {
  const model::Architecture& sizes = train_plan.architecture;
  const training::TrainOptions& train = train_plan.config.train;
  plan.source_vocab = sizes.source_vocab;
  plan.target_vocab = sizes.target_vocab;
  plan.model =
      fmt::format("{}+{} layers, width {}, {}, feed-forward {}", sizes.encoder_layers, sizes.decoder_layers,
                  sizes.width, format_count(sizes.heads, "head"), sizes.feed_forward);
  plan.batch_tokens = *train.batch_tokens;
  plan.learning_rate = *train.learning_rate;
  plan.warmup_steps = *train.warmup_steps;
  plan.both_directions = train.both_directions;
  plan.valid_every = *train.valid_every;
  plan.stopping_rule = describe_stopping(train_plan.config);
  if (train_plan.checkpoint) {
    plan.resumes_from = train_plan.checkpoint->state.step;
  } else {
    plan.init_from = train.init_from;
  }
}

}  // namespace

void plan_run(TrainPlan& train_plan, const Host& host, Findings& findings) {
  const Config& config = train_plan.config;
  Workload workload = workload_of(config, *train_plan.data.stats);
  check_repeats(config, *train_plan.data.stats, workload, findings);
  if (workload.epoch.pairs == 0) return;

  const std::optional<double> sampling_growth = allow_for_sampling(train_plan, workload.epoch);
  check_batch_size(config, workload, findings);
  check_memory(config, train_plan.architecture, workload.longest_sentence, host, findings);

  const training::TrainOptions& train = config.train;
  PlanSummary plan{
      .memory = forecast_run_memory(train, train_plan.architecture, workload.longest_sentence, host),
      .memory_available = host.memory};
  constexpr double most_countable_bytes = 1e18;
  if (plan.memory.model > most_countable_bytes) return;
  const model::TensorTable table(train_plan.architecture, train_plan.tuning);
  plan.parameters = table.parameters;
  plan.trained_parameters = table.trained_parameters;
  plan.lora_rank = train.lora_rank;
  if (!train_plan.tuning.frozen.empty()) plan.frozen_parts = train.freeze;
  for (const model::TensorSlot slot : table.slots(/*trained=*/false))
    plan.frozen_parameters += table.tensors[slot].shape.count();

  const data::BatchLimits limits{*train.batch_tokens, train.batch_sentences, train.update_tokens};
  const data::BatchForecast batches = data::forecast_batches(workload.epoch, limits, host.workers);
  const data::BatchForecast mixed =
      train.both_directions > 0
          ? data::forecast_batches(data::with_half_reversed(workload.epoch), limits, host.workers)
          : batches;
  plan.samples_subwords = train.subword_sampling > 0;
  plan.sampling_growth = sampling_growth;
  plan.workers = host.workers;
  plan.batch_fill = batches.fullness;
  plan.pairs_per_step = batches.pairs_per_step;
  plan.length = measure_run(train, workload.epoch.pairs, batches.steps_per_epoch,
                            train_plan.checkpoint ? train_plan.checkpoint->state : training::TrainingState(),
                            mixed.steps_per_epoch);
  apply_minutes_limit(train_plan, workload, host, plan.length);
  if (const auto epochs = plan.length.epochs)
    plan.length.share_seen = share_of_corpora_seen(*epochs, *train_plan.data.stats, workload);
  check_run_length(train_plan, workload, plan.length, findings);
  check_first_phase(config, plan.length, findings);

  describe_data(train_plan, workload, plan);
  describe_training(train_plan, plan);
  train_plan.summary = std::move(plan);
}

std::optional<Diagnostic> notice_unseen_pairs(const TrainPlan& train_plan, double epochs) {
  const Config& config = train_plan.config;
  const Workload workload = workload_of(config, *train_plan.data.stats);
  RunLength length = train_plan.summary->length;
  // The plan was exact about a run that its steps or epochs have ended.
  if (!length.is_by_clock && length.epochs && epochs >= 0.99 * *length.epochs) return std::nullopt;
  length.epochs = epochs;
  length.share_seen = share_of_corpora_seen(epochs, *train_plan.data.stats, workload);
  length.is_by_clock = config.train.max_minutes.has_value();
  if (*length.share_seen >= 1 || !length.is_by_clock) return std::nullopt;
  Diagnostic warning = partial_epoch(train_plan, workload, length, minutes_limit(config));
  warning.message =
      fmt::format("this run saw {} of the corpus; one epoch takes {}", format_share(*length.share_seen),
                  format_count(length.steps_per_epoch, "step"));
  return warning;
}

}  // namespace verto::pipeline
