#include "pipeline/run/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "data/shards/shard_set.h"
#include "data/transforms/both_directions.h"
#include "model/initialization.h"
#include "model/tags.h"
#include "pipeline/config/inheritance.h"
#include "pipeline/plan/directions.h"
#include "pipeline/plan/sampling_forecast.h"
#include "pipeline/plan/workload.h"
#include "pipeline/report/report_writer.h"
#include "pipeline/run/conclusion.h"
#include "pipeline/run/resumption.h"
#include "pipeline/run/shortlist_trial.h"
#include "pipeline/run/teacher_score.h"
#include "training/distributed/step_command.h"
#include "training/trainer.h"
#include "training/validator.h"
#include "translate/familiarity.h"
#include "translate/sentence_splitter.h"

namespace verto::pipeline {
namespace {

// Evenly spaced. A damaged shard is reported by the step that needs it.
std::vector<std::string> sample_of_sources(const data::PairStore& pairs,
                                           const tokenizer::Tokenizer& tokenizer) {
  const std::int64_t count = std::min<std::int64_t>(pairs.size(), 20'000);
  std::vector<std::string> sources;
  data::EncodedPair pair;
  for (std::int64_t index = 0; index < count; ++index) {
    if (Findings().attempt([&] { pairs.read(index * pairs.size() / count, pair); }))
      sources.push_back(tokenizer.decode(pair.source));
  }
  return sources;
}

model::ModelInfo model_info(const TrainPlan& train_plan, const Dataset& data, const data::PairStore& pairs,
                            const data::ValidationText& validation) {
  const Config& config = train_plan.config;
  const data::DataStats& stats = data.manifest.stats;
  const auto source_tokens = static_cast<double>(std::max<std::int64_t>(stats.kept().source_tokens, 1));
  model::TextProfile text{.max_length = config.data.max_length,
                          .longest_source = stats.source_lengths.longest,
                          .length_ratio = static_cast<double>(stats.kept().target_tokens) / source_tokens,
                          .source_pieces_per_byte = source_tokens / static_cast<double>(stats.source_bytes)};
  translate::record_typical_pieces(text, data.tokenizers, validation.sources, validation.targets);
  translate::record_sentence_stats(text, sample_of_sources(pairs, data.tokenizers.source),
                                   config.data.source_language);
  model::ModelInfo info = languages_of(train_plan);
  info.architecture = train_plan.architecture;
  info.search = config.translate;
  info.text = std::move(text);
  info.data_identity = data.manifest.data_identity;
  info.preparation = data.manifest.preparation;
  return train_plan.base_model ? with_inherited_knowledge(info, train_plan.base_model->model.info) : info;
}

void start_weights(const TrainPlan& train_plan, const model::TensorTable& table,
                   const tokenizer::TokenizerPair& tokenizers, std::span<float> weights, Reporter& reporter) {
  model::initialize_weights(table, train_plan.config.seed, weights);
  const std::string& init_from = train_plan.config.train.init_from;
  if (init_from.empty()) return;
  model::StoredModel base(train_plan.base_model->model.folder);
  const model::CarriedPieces carried =
      model::carry_weights_over(base, train_plan.architecture, tokenizers, weights);
  reporter.say(
      fmt::format("starting from {}, with embeddings for {} of {} source pieces and {} of {} target pieces",
                  init_from, format_count(carried.source), format_count(tokenizers.source.size()),
                  format_count(carried.target), format_count(tokenizers.target.size())));
}

model::Placement choose_placement(const Config& config, std::int64_t workers, Reporter& reporter) {
  const model::DeviceChoice choice = choose_training_device(config);
  const auto threads = static_cast<int>(*config.train.threads);
  reporter.say(fmt::format("training on {}, with {}{}", choice.explanation, format_count(threads, "thread"),
                           workers > 1 ? fmt::format(" on each of {} workers", workers) : ""));
  return {.device = choice.device, .precision = config.train.precision, .threads = threads};
}

training::WorstCase worst_case(const Config& config, const data::DataStats& stats,
                               const training::Validator& validator) {
  const training::TrainOptions& options = config.train;
  const Workload workload = workload_of(config, stats);
  data::EpochTotals epoch = workload.epoch;
  training::WorstCase worst{.longest_source = stats.source_lengths.longest + workload.source_markers,
                            .longest_target = stats.target_lengths.longest + workload.target_markers};
  if (options.both_directions > 0) {
    epoch = data::with_half_reversed(epoch);
    worst.longest_source = worst.longest_target = std::max(worst.longest_source, worst.longest_target);
  }
  const std::int64_t most_pairs = std::min(options.batch_sentences.value_or(epoch.pairs), epoch.pairs);
  worst.batch_tokens = std::min({*options.batch_tokens, options.update_tokens.value_or(*options.batch_tokens),
                                 most_pairs * std::max(worst.longest_source, worst.longest_target)});
  // A batch is a random sample, so the number of its pairs varies by less than the square root of their mean.
  const double mean_pairs = static_cast<double>(worst.batch_tokens) * static_cast<double>(epoch.pairs) /
                            static_cast<double>(std::max(epoch.source_tokens, epoch.target_tokens));
  worst.batch_pairs =
      std::min<std::int64_t>(std::llround(mean_pairs + (4 * std::sqrt(mean_pairs))), most_pairs);
  validator.describe_worst_case(worst);
  return worst;
}

Diagnostic does_not_fit(const TrainPlan& train_plan) {
  const Config& config = train_plan.config;
  const std::int64_t batch_tokens = *config.train.batch_tokens;
  return Diagnostic::error("too-little-memory",
                           "memory ran out while trying the largest batch, before step 1")
      .at(config.origins.of("train.batch_tokens"),
          fmt::format("is {}, for which the run needs about {}", batch_tokens,
                      format_bytes(train_plan.summary->memory.total())))
      .fixed_by(
          "lower train.batch_tokens, keeping the update's size with train.update_tokens, or choose a smaller "
          "model.preset",
          {fmt::format("train.batch_tokens={}", (batch_tokens + 1) / 2),
           fmt::format("train.update_tokens={}", config.train.update_tokens.value_or(batch_tokens))});
}

// All but the placement.
training::Assignment assignment_for(const TrainPlan& train_plan, const data::Manifest& manifest,
                                    const training::Validator& validator, data::DataPosition position) {
  const Config& config = train_plan.config;
  const training::TrainOptions& train = config.train;
  const data::DataStats& stats = manifest.stats;
  std::vector<data::CorpusExtent> corpora;
  corpora.reserve(stats.corpora.size());

  for (std::size_t index = 0; index < stats.corpora.size(); ++index) {
    corpora.push_back({stats.corpora[index].pairs, config.data.train[index].repeat});
  }
  return {.shards = std::filesystem::absolute(config.run_folder().shards()),
          .data_identity = manifest.data_identity,
          .corpora = corpora,
          .templates = training_templates(train_plan),
          .architecture = train_plan.architecture,
          .tuning = train_plan.tuning,
          .settings = {.objective = {.dropout = config.model.dropout,
                                     .attention_dropout = *config.model.attention_dropout,
                                     .activation_dropout = *config.model.activation_dropout,
                                     .label_smoothing = train.label_smoothing,
                                     .seed = static_cast<std::uint64_t>(config.seed),
                                     .consistency = train.consistency},
                       .adam = {.beta1 = train.adam_beta1,
                                .beta2 = train.adam_beta2,
                                .weight_decay = train.weight_decay,
                                .average_decay = train.average_decay,
                                .uses_muon = train.optimizer == training::Optimizer::muon},
                       .limits = {*train.batch_tokens, train.batch_sentences, train.update_tokens},
                       .position = position,
                       .worst = worst_case(config, stats, validator),
                       .both_directions = train.both_directions,
                       .sampling = sampling_settings(train, stats),
                       .recasing = {train.recase, stats.source_lengths.longest},
                       .softmax = {train.sampled_softmax, train_plan.architecture.target_vocab}}};
}

// Returns what Trainer::run does. `after_training` is told the same.
bool run_with_report(training::Trainer& trainer, const ReportedRun& run,
                     const std::function<void(bool)>& after_training, Reporter& reporter) {
  ReportWriter report_writer(run, trainer.state(), reporter);
  try {
    const bool finished = trainer.run([&] { report_writer.update(trainer.state()); });
    after_training(finished);
    report_writer.finish(trainer.state(), finished ? RunStatus::finished : RunStatus::stopped);
    return finished;
  } catch (const Error& error) {
    report_writer.finish(trainer.state(), RunStatus::failed, error.diagnostics());
    throw;
  } catch (const std::exception&) {
    report_writer.finish(trainer.state(), RunStatus::failed);
    throw;
  }
}

}  // namespace

model::DeviceChoice choose_training_device(const Config& config) {
  return model::libtorch_inference().choose_device(config.train.device, config.origins.of("train.device"));
}

TrainResult train_prepared(const TrainPlan& train_plan, const Dataset& data, RunReporter& reporter,
                           const std::function<bool()>& should_stop, training::WorkerGroup& group) {
  const std::size_t reported_by_checks = reporter.reported().size();
  const Config& config = train_plan.config;
  const RunFolder run = config.run_folder();
  write_file(run.config(), to_yaml(config));

  const data::ShardSet shards(run.shards(), data.manifest);
  const data::ValidationText validation = data::read_validation_text(run.shards(), data.manifest);
  const model::ModelInfo info = model_info(train_plan, data, shards, validation);
  const tokenizer::TokenizerPair tokenizers = model::with_tag_ids(data.tokenizers, info);
  const training::Validator validator(validation, validation_parts(train_plan, data.manifest.stats),
                                      tokenizers, info);
  const std::optional<training::CheckpointDescription>& checkpoint = train_plan.checkpoint;
  training::Workers& workers = *group.workers;
  const training::TrainingState state =
      starting_state(checkpoint, config, data.manifest, validator, workers.rank().count, reporter);
  training::Assignment assignment = assignment_for(train_plan, data.manifest, validator, state.position);
  assignment.tokenizers = data.tokenizers;
  data::BatchStream stream = training::open_stream(workers, assignment, shards);
  assignment.settings.placement = choose_placement(config, workers.rank().count, reporter);

  const std::optional<double> teacher = teacher_bleu(config, validator, reporter);

  training::send_command(workers, {training::StepCommand::Kind::start});
  group.has_started = true;
  training::share_assignment(workers, assignment);
  const model::TensorTable table(train_plan.architecture, train_plan.tuning);
  std::unique_ptr<training::TrainingBackend> backend;
  try {
    backend =
        training::start_backend(workers, assignment, [&](const training::TrainingTensors<float>& tensors) {
          if (checkpoint) {
            training::read_checkpoint_tensors(*checkpoint, table, tensors);
          } else {
            start_weights(train_plan, table, tokenizers, tensors.weights, reporter);
            training::start_average(table, tensors);
          }
        });
  } catch (const std::bad_alloc&) {
    throw Error(does_not_fit(train_plan));
  }

  std::vector<std::string> translations;
  const auto validate = [&](const search::InferenceBackend& scorer) {
    const model::Placement& placement = assignment.settings.placement;
    std::unique_ptr<search::InferenceBackend> engine;
    if (placement.device == Device::cpu)
      backend->read_tensors([&](const auto& tensors) {
        engine =
            validator.engine_for(model::merged_weights(table, tensors.outcome(table)), placement.threads);
      });
    return validator.measure(scorer, engine ? *engine : scorer, should_stop, reporter, &translations);
  };
  const bool keeps_frozen = checkpoint && checkpoint->model.tuning == train_plan.tuning;
  const model::ModelDescription trained{
      {}, info, tokenizers, train_plan.tuning, keeps_frozen ? checkpoint->model.frozen_checksum : ""};
  training::Trainer trainer(
      {run, config.train, config.origins, trained, validate, should_stop, &workers, teacher}, *backend,
      stream, state, reporter);
  std::optional<training::ValidationResult> test;
  const auto after_training = [&](bool has_finished) {
    if (!has_finished) return;
    if (workers.rank().count == 1) backend.reset();  // what follows loads a model of its own
    if (const auto& best = trainer.state().best) {
      const bool is_on_cpu = assignment.settings.placement.device == Device::cpu;
      try_shortlist(trainer.folder().model(), config, shards, validator,
                    is_on_cpu ? std::optional(best->bleu) : std::nullopt, reporter);
    }
    test = conclude_run(train_plan, trainer.folder(), data.manifest, trainer.state(), reporter);
  };
  const bool finished = run_with_report(trainer,
                                        {config, *train_plan.summary, data.manifest.stats, shards, validation,
                                         translations, test, reporter.reported(), reported_by_checks},
                                        after_training, reporter);
  training::send_command(workers,
                         {training::StepCommand::Kind::end, finished ? 0 : training::stopped_on_request});
  say_results(run, trainer.state(), finished, test, reporter);
  if (teacher) reporter.say(fmt::format("its teacher has validation BLEU {:.1f}", *teacher));
  return {
      .finished = finished, .steps = trainer.state().step, .model = trainer.state().best ? run.model() : ""};
}

}  // namespace verto::pipeline
