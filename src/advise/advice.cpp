#include "advise/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "advise/budget.h"
#include "base/text.h"
#include "diagnose/memory_check.h"
#include "diagnose/resolve.h"

namespace verto {
namespace {

std::string machine_of(const Host& host) {
  return host.trains_on_gpu({}) ? "this GPU" : format_count(host.cores, "core");
}

std::string passes_of(const Budget& budget) {
  if (budget.epochs < 1) return format_share(budget.epochs) + " of the corpus";
  return format_count(std::llround(budget.epochs), "epoch");
}

Advice preset_advice(const Situation& situation, const Budget& budget) {
  const std::string why = situation.preset               ? "as asked"
                          : budget.preset == Preset::big ? "the largest"
                                                         : "a larger one needs more text, time or memory";
  return {"model.preset", name_of(budget.preset, preset_choices()),
          fmt::format("{:.1f} million parameters; {}", static_cast<double>(budget.parameters) / 1e6, why)};
}

Advice dropout_advice(const Budget& budget) {
  const char* dropout = budget.epochs < 20 ? "0.1" : budget.epochs < 50 ? "0.2" : "0.3";
  return {"model.dropout", dropout,
          fmt::format("for {}: the more often a pair is seen, the more it takes", passes_of(budget))};
}

// Larger updates waste less on noise, but a run needs some thousands of them.
std::int64_t update_tokens_for(const Situation& situation, const Budget& budget) {
  const double trained = budget.epochs * static_cast<double>(situation.tokens);
  const auto wanted = static_cast<std::uint64_t>(std::clamp(0.7 * std::sqrt(trained), 512.0, 32768.0));
  return static_cast<std::int64_t>(
      std::max(std::bit_floor(wanted), std::bit_ceil<std::uint64_t>(situation.longest_sentence)));
}

// Returns the number of steps that the run will take, roughly.
double add_batches(const Situation& situation, const Budget& budget, std::vector<Advice>& advice) {
  const bool on_gpu = situation.host.trains_on_gpu({});
  const std::int64_t update = update_tokens_for(situation, budget);
  const std::int64_t usual =
      std::max(on_gpu ? usual_gpu_batch_tokens : usual_batch_tokens, situation.longest_sentence);
  const std::int64_t batch = roomy_batch_tokens({}, budget.architecture, std::min(update, usual),
                                                situation.longest_sentence, situation.host, on_gpu);
  const double steps = budget.epochs * static_cast<double>(situation.tokens) / static_cast<double>(update);
  const std::string for_steps =
      fmt::format("leaves about {} to learn in", format_count(std::llround(to_two_digits(steps)), "step"));
  advice.push_back({"train.batch_tokens", std::to_string(batch),
                    batch < update ? "fills the machine, within its memory" : for_steps});
  if (batch < update) advice.push_back({"train.update_tokens", std::to_string(update), for_steps});
  return steps;
}

void add_stopping(const Situation& situation, const Budget& budget, std::vector<Advice>& advice) {
  const bool has_time_to_spare = budget.epochs >= budget.useful_epochs;
  const std::string estimate =
      fmt::format("about {} on {}", format_duration(60 * budget.epochs * budget.minutes_per_epoch),
                  machine_of(situation.host));
  if (has_time_to_spare) {
    advice.push_back(
        {"train.epochs", fmt::format("{}", budget.epochs), estimate + "; more would add little"});
  } else if (!budget.minutes) {
    advice.push_back({"train.epochs", fmt::format("{}", budget.epochs),
                      estimate + "; for a better model, give init a larger --max-minutes"});
  }
  if (!budget.minutes) return;
  const std::string covers =
      fmt::format("enough for about {} on {}", passes_of(budget), machine_of(situation.host));
  advice.push_back({"train.max_minutes", fmt::format("{}", *budget.minutes),
                    has_time_to_spare ? "as asked"
                    : situation.max_minutes
                        ? "as asked; " + covers
                        : covers + "; this corpus deserves a faster machine or a larger --max-minutes"});
}

}  // namespace

std::vector<Advice> advise(const Situation& situation) {
  const Budget budget = choose_budget(situation);
  std::vector<Advice> advice{
      {"tokenizer.vocab_size", std::to_string(situation.vocabulary),
       "for both languages; it grows with the text, so that most pieces are seen often"},
      preset_advice(situation, budget),
      dropout_advice(budget)};
  const double steps = add_batches(situation, budget, advice);
  advice.push_back({"train.learning_rate", fmt::format("{}", usual_learning_rate(budget.architecture.width)),
                    fmt::format("the peak, for a width of {}; the warm-up is fitted to the run's length",
                                budget.architecture.width)});
  advice.push_back(
      {"train.schedule", "cosine", "the rate reaches zero as the run ends, whichever limit ends it"});
  add_stopping(situation, budget, advice);
  advice.push_back({"train.valid_every",
                    std::to_string(std::llround(to_two_digits(std::clamp(steps / 8, 100.0, 5000.0)))),
                    "steps between validations, which also save a checkpoint"});
  return advice;
}

}  // namespace verto
