#include "pipeline/plan/budget.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "model/tensor_table.h"
#include "training/memory_forecast.h"

namespace verto::pipeline {
namespace {

// What a preset needs in order to beat the next smaller one.
struct Appetite {
  model::Preset preset;
  double corpus_tokens;
  double least_trained_tokens;  // enough if they are two epochs or more
  double trained_tokens;
};

constexpr std::array appetites{
    Appetite{model::Preset::big, 500e6, 3e9, 3e9}, Appetite{model::Preset::base, 15e6, 300e6, 300e6},
    Appetite{model::Preset::small, 200e3, 12e6, 60e6}, Appetite{model::Preset::compact, 200e3, 8e6, 18e6}};

// Without a limit from the user, a run may always take the first of these, and never more than the second.
constexpr double short_wait_minutes = 30;
constexpr double long_wait_minutes = 12 * 60;

// A step with the consistency loss, in plain steps.
constexpr double consistency_cost = 1.9;
constexpr double muon_cost = 1.15;

// A shorter run is a trial, in which nothing is learnt by heart.
constexpr double fewest_steps_to_overfit = 200;

double count_parameters(const model::Architecture& model) {
  return training::forecast_memory({}, model, 1, 1).model > 1e18
             ? 1e17
             : static_cast<double>(model::TensorTable(model).parameters);
}

// Rows that are only looked up: a table of the source's own, and those that a sampled softmax leaves out.
double count_unmultiplied(const training::TrainOptions& train, const model::Architecture& model) {
  std::int64_t rows = model.tie_embeddings == model::Tying::target ? model.source_vocab : 0;
  if (train.sampled_softmax > 0)
    rows += std::max<std::int64_t>(model.target_vocab - train.sampled_softmax, 0);
  return static_cast<double>(rows) * static_cast<double>(model.width);
}

// Larger updates waste less on noise, but a run needs some thousands of them.
std::int64_t update_tokens_for(const training::TrainOptions& train, const Situation& situation,
                               double epochs) {
  const std::int64_t workers = situation.host.workers;
  if (train.update_tokens) return *train.update_tokens;
  if (train.batch_sentences) {
    const std::int64_t tokens = *train.batch_sentences * situation.tokens / situation.pairs;
    return workers * std::min(tokens, train.batch_tokens.value_or(tokens));
  }
  if (train.batch_tokens) return workers * *train.batch_tokens;
  constexpr double factor = 0.7;
  double wanted = factor * std::sqrt(epochs * static_cast<double>(situation.tokens));
  if (train.max_steps) wanted = std::min(wanted, factor * factor * static_cast<double>(*train.max_steps));
  // Muon's own work on a step is as much as that of some hundred tokens.
  const double least = train.optimizer == training::Optimizer::muon ? 1024 : 512;
  return static_cast<std::int64_t>(
      std::max(std::bit_floor(static_cast<std::uint64_t>(std::clamp(wanted, least, 32768.0))),
               std::bit_ceil<std::uint64_t>(situation.longest_sentence)));
}

bool fits_memory(const Budget& budget, const training::TrainOptions& train, const Situation& situation) {
  const Host& host = situation.host;
  const bool on_gpu = host.trains_on_gpu(train);
  const auto forecast = on_gpu ? training::forecast_gpu_memory : training::forecast_memory;
  return 2 * forecast({}, budget.architecture, situation.longest_sentence, situation.longest_sentence)
                 .total() <=
         static_cast<double>(on_gpu ? host.gpu_memory : host.memory);
}

}  // namespace

bool leaves_length_open(const training::TrainOptions& train) {
  return !train.epochs && !train.max_steps && !train.patience;
}

ProcessorSpeed speed_for(const training::TrainOptions& train, const Host& host) {
  if (!host.can_be_timed || (!train.max_minutes && !leaves_length_open(train))) return {};
  static const ProcessorSpeed measured = ProcessorSpeed::measured(host.cpu_has_bfloat16);
  return {measured.float32, train.precision == model::Precision::bfloat16 ? measured.bfloat16 : 0};
}

double estimate_seconds_per_token(const training::TrainOptions& train,
                                  const model::Architecture& architecture, const Host& host,
                                  const ProcessorSpeed& speed) {
  const double passes = (train.consistency > 0 ? consistency_cost : 1) *
                        (train.optimizer == training::Optimizer::muon ? muon_cost : 1) /
                        static_cast<double>(host.workers);
  // A multiplication and an addition for each parameter going forward, and twice that back. Adapters spare
  // the weights' gradients, and cost a little themselves.
  const double products = (train.lora_rank > 0 ? 4.5 : 6) *
                          (count_parameters(architecture) - count_unmultiplied(train, architecture));
  constexpr double gpu_speed = 30e12;  // a cautious guess
  if (host.trains_on_gpu(train)) return passes * products / gpu_speed;
  // Attention, norms and dropout, as the products that would take as long; fitted to tiny and small.
  const double rest = 8000 * static_cast<double>(architecture.width *
                                                 (architecture.encoder_layers + architecture.decoder_layers));
  return passes * ((products / std::max(speed.float32, speed.bfloat16)) + (rest / speed.float32)) /
         std::pow(std::min(host.cores, train.threads.value_or(host.cores)), 0.9);
}

Budget budget_for(const Config& config, const Situation& situation, const ProcessorSpeed& speed) {
  const model::ModelOptions& model = config.model;
  const training::TrainOptions& train = config.train;
  model::Architecture sizes = situation.base.value_or(model::Architecture{
      .tie_embeddings = situation.has_joint_tokenizer ? model::Tying::all : model::Tying::target});
  sizes.source_vocab = situation.source_vocab;
  sizes.target_vocab = situation.target_vocab;
  Budget budget{model.applied_to(sizes)};
  budget.parameters = static_cast<std::int64_t>(count_parameters(budget.architecture));
  const auto tokens = static_cast<double>(situation.tokens);
  const double exposure_per_epoch = std::sqrt(static_cast<double>(budget.parameters) / tokens);
  budget.minutes_per_epoch =
      tokens * estimate_seconds_per_token(train, budget.architecture, situation.host, speed) / 60;
  budget.useful_epochs = std::round(std::clamp(60 * std::pow(400e3 / tokens, 0.3), 2.0, 100.0));
  budget.has_consistency = train.consistency > 0;
  budget.minutes = train.max_minutes;
  budget.epochs = train.epochs.value_or(train.max_steps ? 1e9 : budget.useful_epochs);

  if (leaves_length_open(train)) {
    constexpr double fair_epochs = 10;
    const double fair_minutes = std::min(fair_epochs, budget.useful_epochs) * budget.minutes_per_epoch;
    const double minutes =
        train.max_minutes.value_or(std::clamp(fair_minutes, short_wait_minutes, long_wait_minutes));
    if (fair_minutes > long_wait_minutes) budget.minutes = minutes;
    budget.epochs = std::min(budget.epochs, minutes / budget.minutes_per_epoch);
    if (!budget.minutes) budget.epochs = std::round(budget.epochs);
    // It wins epoch for epoch, but only spare time can pay for it.
    const bool may_choose =
        !config.origins.has("train.consistency") && train.init_from.empty() && model.dropout > 0;
    if (may_choose && minutes >= consistency_cost * budget.minutes_per_epoch * budget.useful_epochs &&
        budget.epochs * exposure_per_epoch >= high_exposure) {
      budget.has_consistency = true;
      budget.minutes_per_epoch *= consistency_cost;
    }
  } else if (train.max_minutes) {
    budget.epochs = std::min(budget.epochs, *train.max_minutes / budget.minutes_per_epoch);
  }

  budget.update_tokens = update_tokens_for(train, situation, budget.epochs);
  const double steps_per_epoch = std::max(tokens / static_cast<double>(budget.update_tokens), 1.0);
  if (train.max_steps)
    budget.epochs = std::min(budget.epochs, static_cast<double>(*train.max_steps) / steps_per_epoch);
  budget.steps = budget.epochs * steps_per_epoch;
  const bool is_trial = !leaves_length_open(train) && budget.steps < fewest_steps_to_overfit;
  budget.exposure = is_trial ? 0 : budget.epochs * exposure_per_epoch;
  return budget;
}

model::Preset choose_preset(Config config, const Situation& situation, const ProcessorSpeed& speed) {
  const auto tokens = static_cast<double>(situation.tokens);
  for (const Appetite& appetite : appetites) {
    use_preset(config, appetite.preset);
    const Budget budget = budget_for(config, situation, speed);
    // A long run that was asked for in epochs or steps is no wish for a model that takes weeks.
    const double epochs = budget.minutes
                              ? budget.epochs
                              : std::min(budget.epochs, long_wait_minutes / budget.minutes_per_epoch);
    const bool is_fed =
        tokens >= appetite.corpus_tokens &&
        epochs * tokens >= std::clamp(2 * tokens, appetite.least_trained_tokens, appetite.trained_tokens);
    if (is_fed && fits_memory(budget, config.train, situation)) return appetite.preset;
  }
  // The deeper of the two smallest is kept for where text is shorter than time.
  use_preset(config, model::Preset::tiny);
  const Budget budget = budget_for(config, situation, speed);
  return budget.minutes && budget.exposure < high_exposure ? model::Preset::quick : model::Preset::tiny;
}

std::int64_t largest_useful_vocabulary(Config config, std::int64_t pairs, double bytes, const Host& host) {
  constexpr std::int64_t least = 8000;  // at a width of 128
  constexpr double bytes_per_piece = 4.5;
  if (config.fits_preset) {
    const Situation situation{.pairs = pairs,
                              .tokens = pairs + std::llround(bytes / bytes_per_piece),
                              .longest_sentence = config.data.max_length,
                              .source_vocab = least,
                              .target_vocab = least,
                              .host = host};
    if (!config.train.precision && host.cpu_favours_bfloat16)
      config.train.precision = model::Precision::bfloat16;
    use_preset(config, choose_preset(config, situation, speed_for(config.train, host)));
  }
  return least * std::clamp<std::int64_t>((config.model.architecture.width + 127) / 128, 1, 4);
}

}  // namespace verto::pipeline
