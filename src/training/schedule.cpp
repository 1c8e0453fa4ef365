#include "training/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace verto::training {

std::optional<RunProgress> run_progress(const TrainOptions& options, const TrainingState& state,
                                        std::int64_t epoch_pairs) {
  std::optional<RunProgress> nearest;
  const auto consider = [&](const char* key, double done, const auto& limit) {
    if (!limit) return;
    const double fraction = done / static_cast<double>(*limit);
    if (!nearest || fraction > nearest->fraction)
      nearest = {fraction, fmt::format("train.{} = {}", key, *limit)};
  };
  consider("epochs", data::epochs_done(state.position, epoch_pairs), options.epochs);
  consider("max_steps", static_cast<double>(state.step), options.max_steps);
  consider("max_minutes", state.seconds / 60, options.max_minutes);
  return nearest;
}

double learning_rate_at(const TrainOptions& options, std::int64_t step, double fraction_done) {
  const double peak = *options.learning_rate;
  const auto now = static_cast<double>(step);
  const auto warmup = static_cast<double>(*options.warmup_steps);
  if (now <= warmup) return peak * now / warmup;
  if (options.schedule == Schedule::inverse_sqrt) return peak * std::sqrt(std::max(warmup, 1.0) / now);

  // The run's length in steps, at its pace so far. This serves limits on steps, epochs and minutes alike.
  if (fraction_done <= 0) return peak;
  const double total = (now - 1) / fraction_done;
  const double decayed = total > warmup ? std::min((now - 1 - warmup) / (total - warmup), 1.0) : 1;
  if (options.schedule == Schedule::linear) return peak * (1 - decayed);
  return peak * (1 + std::cos(std::numbers::pi * decayed)) / 2;
}

}  // namespace verto::training
