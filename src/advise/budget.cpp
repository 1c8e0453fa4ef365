#include "advise/budget.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "bundle/tensor_table.h"
#include "config/config.h"
#include "train/memory_forecast.h"

namespace verto {
namespace {

// What a preset needs in order to beat the next smaller one.
struct Appetite {
  Preset preset;
  double corpus_tokens;
  double trained_tokens;
};

constexpr std::array appetites{Appetite{Preset::big, 500e6, 3e9}, Appetite{Preset::base, 15e6, 300e6},
                               Appetite{Preset::small, 200e3, 4e6}};

// Without a limit from the user, a run may always take the first of these, and never more than the second.
constexpr double short_wait_minutes = 30;
constexpr double long_wait_minutes = 12 * 60;

// A step with the consistency loss, in plain steps.
constexpr double consistency_cost = 1.9;

double seconds_per_token(const Budget& budget, const Situation& situation) {
  // A multiplication and an addition for each parameter going forward, and twice that back.
  const double products = 6 * static_cast<double>(budget.parameters);
  constexpr double gpu_speed = 30e12;  // a cautious guess
  if (situation.host.trains_on_gpu({})) return products / gpu_speed;
  // Attention, norms and dropout, as the products that would take as long; fitted to tiny and small.
  const Architecture& model = budget.architecture;
  const double rest = 8000 * static_cast<double>(model.width * (model.encoder_layers + model.decoder_layers));
  const ProcessorSpeed& speed = situation.speed;
  return ((products / std::max(speed.float32, speed.bfloat16)) + (rest / speed.float32)) /
         std::pow(situation.host.cores, 0.9);
}

Architecture architecture_of(Preset preset, std::int64_t vocabulary) {
  const ModelOptions model = preset_options(preset);
  return {model.encoder_layers, model.decoder_layers, model.width, model.heads,
          model.feed_forward,   vocabulary,           vocabulary};
}

Budget budget_for(Preset preset, const Situation& situation) {
  Budget budget{preset, architecture_of(preset, situation.vocabulary)};
  budget.parameters = TensorTable(budget.architecture).parameters;
  const auto tokens = static_cast<double>(situation.tokens);
  budget.minutes_per_epoch = tokens * seconds_per_token(budget, situation) / 60;
  budget.useful_epochs = std::round(std::clamp(60 * std::pow(400e3 / tokens, 0.3), 2.0, 100.0));

  constexpr double fair_epochs = 10;
  const double fair_minutes = std::min(fair_epochs, budget.useful_epochs) * budget.minutes_per_epoch;
  const double minutes =
      situation.max_minutes.value_or(std::clamp(fair_minutes, short_wait_minutes, long_wait_minutes));
  budget.epochs = std::min(budget.useful_epochs, minutes / budget.minutes_per_epoch);
  // It wins epoch for epoch, but only spare time can pay for it.
  const double consistent_epochs = minutes / (consistency_cost * budget.minutes_per_epoch);
  if (consistent_epochs >= budget.useful_epochs && exposure(budget, situation) >= high_exposure) {
    budget.has_consistency = true;
    budget.minutes_per_epoch *= consistency_cost;
  }
  if (situation.max_minutes || fair_minutes > long_wait_minutes) {
    budget.minutes = minutes;
  } else {
    budget.epochs = std::round(budget.epochs);
  }
  return budget;
}

bool fits_memory(const Budget& budget, const Situation& situation) {
  const Host& host = situation.host;
  const bool on_gpu = host.trains_on_gpu({});
  const auto forecast = on_gpu ? forecast_gpu_memory : forecast_memory;
  return 2 * forecast({}, budget.architecture, situation.longest_sentence, situation.longest_sentence)
                 .total() <=
         static_cast<double>(on_gpu ? host.gpu_memory : host.memory);
}

}  // namespace

double exposure(const Budget& budget, const Situation& situation) {
  return budget.epochs *
         std::sqrt(static_cast<double>(budget.parameters) / static_cast<double>(situation.tokens));
}

Budget choose_budget(const Situation& situation) {
  if (situation.preset) return budget_for(*situation.preset, situation);
  const auto tokens = static_cast<double>(situation.tokens);
  for (const Appetite& appetite : appetites) {
    Budget budget = budget_for(appetite.preset, situation);
    const bool is_fed = tokens >= appetite.corpus_tokens && budget.epochs * tokens >= appetite.trained_tokens;
    if (is_fed && fits_memory(budget, situation)) return budget;
  }
  return budget_for(Preset::tiny, situation);
}

}  // namespace verto
