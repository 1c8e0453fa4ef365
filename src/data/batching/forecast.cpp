#include "data/batching/forecast.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "common/random.h"
#include "data/batching/budget.h"

namespace verto::data {
namespace {

// The budgets are tried on made-up lengths, which takes in what a formula would have to treat case by case:
// the room left at the end of a batch, two sides that vie for the budget, and several caps at once.
constexpr std::int64_t most_trial_pairs = 200'000;

double draw_normal(Random& random) {
  const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
  return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

// Whole numbers in proportion to the weights, whose mean is `mean`.
std::vector<std::int64_t> scale_to_mean(const std::vector<double>& weights, double mean) {
  double sum = 0;
  for (const double weight : weights) sum += weight;
  const double scale = mean * static_cast<double>(weights.size()) / sum;
  std::vector<std::int64_t> lengths;
  lengths.reserve(weights.size());
  double owed = 0;
  for (const double weight : weights) {
    owed += weight * scale;
    lengths.push_back(std::llround(owed));
    owed -= static_cast<double>(lengths.back());
  }
  return lengths;
}

// Log-normal lengths whose two sides agree as closely as those of translations do.
std::vector<Load> make_up_pairs(const EpochTotals& epoch) {
  constexpr double correlation = 0.9;
  const double sigma = std::sqrt(std::log1p(epoch.length_spread * epoch.length_spread));
  const std::int64_t count = std::min(epoch.pairs, most_trial_pairs);
  Random random(1);
  std::vector<double> source(count);
  std::vector<double> target(count);
  for (std::int64_t index = 0; index < count; ++index) {
    const double shared = draw_normal(random);
    const double own = draw_normal(random) * std::sqrt(1 - (correlation * correlation));
    // Filters cut off the far tail of real lengths.
    source[index] = std::exp(sigma * std::min(shared, 3.0));
    target[index] = std::exp(sigma * std::min((correlation * shared) + own, 3.0));
  }
  const auto pairs = static_cast<double>(epoch.pairs);
  const auto source_lengths = scale_to_mean(source, static_cast<double>(epoch.source_tokens) / pairs);
  const auto target_lengths = scale_to_mean(target, static_cast<double>(epoch.target_tokens) / pairs);
  std::vector<Load> loads(count);
  for (std::int64_t index = 0; index < count; ++index) {
    loads[index] = {1, source_lengths[index], target_lengths[index]};
  }
  return loads;
}

// Counts of things that are filled pair by pair. The last of them is still open.
struct BatchCount {
  std::int64_t closed = 0;
  std::int64_t closed_pairs = 0;
  std::int64_t closed_tokens = 0;
  Load open;

  void close() {
    ++closed;
    closed_pairs += open.pairs;
    closed_tokens += open.tokens();
    open = {};
  }

  // `budget_pairs` stands in if the trial closed none.
  [[nodiscard]] double pairs_each(double budget_pairs) const {
    return closed == 0 ? budget_pairs : static_cast<double>(closed_pairs) / static_cast<double>(closed);
  }
};

BatchForecast forecast_alone(const EpochTotals& epoch, const BatchLimits& limits) {
  BatchCount updates;
  BatchCount batches;
  for (const Load& pair : make_up_pairs(epoch)) {
    const bool ends_update = !fits_update(updates.open + pair, limits);
    if (ends_update) updates.close();
    if (ends_update || !fits_batch(batches.open + pair, limits)) batches.close();
    updates.open = updates.open + pair;
    batches.open = batches.open + pair;
  }

  // By the means alone, for a budget that is larger than the whole trial.
  const auto pairs = static_cast<double>(epoch.pairs);
  const double length =
      static_cast<double>(std::max({epoch.source_tokens, epoch.target_tokens, epoch.pairs})) / pairs;
  const double batch_room = std::min(static_cast<double>(limits.batch_tokens) / length,
                                     static_cast<double>(limits.batch_sentences.value_or(epoch.pairs)));
  const double update_room =
      limits.update_tokens ? static_cast<double>(*limits.update_tokens) / length : batch_room;
  const auto count = [&](const BatchCount& batches, double room) {
    if (epoch.pairs <= most_trial_pairs) return batches.closed + 1;
    return static_cast<std::int64_t>(std::ceil(pairs / batches.pairs_each(room)));
  };
  const double batch_tokens = static_cast<double>(batches.closed_tokens + batches.open.tokens());
  BatchForecast forecast{.steps_per_epoch = count(updates, update_room),
                         .batches_per_epoch = count(batches, std::min(batch_room, update_room)),
                         .pairs_per_step = std::min(updates.pairs_each(update_room), pairs)};
  const double trials_per_epoch = pairs / static_cast<double>(batches.closed_pairs + batches.open.pairs);
  forecast.fullness = batch_tokens * trials_per_epoch / static_cast<double>(forecast.batches_per_epoch) /
                      static_cast<double>(limits.batch_tokens);
  return forecast;
}

}  // namespace

BatchForecast forecast_batches(const EpochTotals& epoch, const BatchLimits& limits, std::int64_t workers) {
  if (epoch.pairs <= 0) return {};
  BatchForecast forecast = forecast_alone(epoch, limits);
  if (workers == 1) return forecast;
  if (limits.update_tokens) {
    // Each worker packs its share much as it would an update of that size.
    const BatchForecast shares = forecast_alone(epoch, {limits.batch_tokens, limits.batch_sentences,
                                                        (*limits.update_tokens + workers - 1) / workers});
    forecast.batches_per_epoch = shares.batches_per_epoch;
    forecast.fullness = shares.fullness;
  } else {
    forecast.steps_per_epoch = (forecast.steps_per_epoch + workers - 1) / workers;
    forecast.pairs_per_step =
        std::min(forecast.pairs_per_step * static_cast<double>(workers), static_cast<double>(epoch.pairs));
  }
  return forecast;
}

}  // namespace verto::data
