#pragma once

#include "advise/advice.h"
#include "bundle/architecture.h"

namespace verto {

// How much training a preset gets in a situation.
struct Budget {
  Preset preset = Preset::small;
  Architecture architecture;
  std::int64_t parameters = 0;
  double minutes_per_epoch = 0;  // an estimate
  double useful_epochs = 0;      // more would hardly teach the model anything
  double epochs = 0;             // what time allows of those
  bool has_consistency = false;
  // Set if the clock, not the count of epochs, is to end the run.
  std::optional<double> minutes;
};

// How far a model could learn its corpus by heart: the epochs, times the root of its parameters for each
// token.
double exposure(const Budget& budget, const Situation& situation);
inline constexpr double high_exposure = 120;

// For the preset that was asked for, or else the largest that the corpus, the time and the memory can feed.
Budget choose_budget(const Situation& situation);

}  // namespace verto
