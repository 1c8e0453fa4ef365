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
                               Appetite{Preset::small, 200e3, 3e6}};

// Without a limit from the user, a run may always take the first of these, and never more than the second.
constexpr double short_wait_minutes = 30;
constexpr double long_wait_minutes = 12 * 60;

double operations_per_minute(const Host& host) {
  constexpr double core_second = 55e9;  // as measured with `small` on AVX2
  constexpr double gpu_second = 30e12;  // a cautious guess
  return 60 * (host.trains_on_gpu({}) ? gpu_second : core_second * std::pow(host.cores, 0.9));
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
  // A token costs a multiplication and an addition for each parameter going forward, and twice that back.
  budget.minutes_per_epoch =
      6 * static_cast<double>(budget.parameters) * tokens / operations_per_minute(situation.host);
  budget.useful_epochs = std::round(std::clamp(80 * std::pow(400e3 / tokens, 0.4), 2.0, 150.0));

  constexpr double fair_epochs = 10;
  const double fair_minutes = std::min(fair_epochs, budget.useful_epochs) * budget.minutes_per_epoch;
  const double minutes =
      situation.max_minutes.value_or(std::clamp(fair_minutes, short_wait_minutes, long_wait_minutes));
  budget.epochs = std::min(budget.useful_epochs, minutes / budget.minutes_per_epoch);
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
