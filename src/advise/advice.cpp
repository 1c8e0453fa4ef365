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

Advice dropout_advice(const Situation& situation, const Budget& budget) {
  const double seen = exposure(budget, situation);
  const char* dropout = seen < 12                                        ? "0"
                        : seen < 25                                      ? "0.05"
                        : seen < 60                                      ? "0.1"
                        : seen < high_exposure || budget.has_consistency ? "0.2"
                                                                         : "0.3";
  return {
      "model.dropout", dropout,
      fmt::format("for {}: it slows learning, and pays only where pairs are seen often", passes_of(budget))};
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
  const std::int64_t batch =
      roomy_batch_tokens({.consistency = budget.has_consistency ? 1.0 : 0.0}, budget.architecture,
                         std::min(update, usual), situation.longest_sentence, situation.host, on_gpu);
  const double steps = budget.epochs * static_cast<double>(situation.tokens) / static_cast<double>(update);
  const std::string for_steps =
      fmt::format("leaves about {} to learn in", format_count(std::llround(to_two_digits(steps)), "step"));
  advice.push_back({"train.batch_tokens", std::to_string(batch),
                    batch < update ? "fills the machine, within its memory" : for_steps});
  if (batch < update) advice.push_back({"train.update_tokens", std::to_string(update), for_steps});
  return steps;
}

void add_optimizer(const Situation& situation, const Budget& budget, double steps,
                   std::vector<Advice>& advice) {
  const std::int64_t width = budget.architecture.width;
  const auto update = static_cast<double>(update_tokens_for(situation, budget));
  const double rate =
      to_two_digits(0.003 * std::pow(128 / static_cast<double>(width), 0.85) * std::pow(update / 1024, 0.25));
  advice.push_back({"train.learning_rate", fmt::format("{}", rate),
                    fmt::format("the peak, for a width of {} and steps of this size", width)});
  advice.push_back({"train.warmup_steps",
                    std::to_string(std::llround(to_two_digits(std::clamp(steps / 6, 1.0, 4000.0)))),
                    "a sixth of the run, and 4,000 at most; the rate then falls slowly"});
  // Weights forget in about 1 / (rate * decay) steps, which is kept to a share of the run.
  const double most_decay = exposure(budget, situation) < 60 ? 0.1 : 0.5;
  advice.push_back({"train.weight_decay",
                    fmt::format("{}", to_two_digits(std::min(4 / (rate * steps), most_decay))),
                    "forgets what few pairs support; a longer run needs less"});
  advice.push_back({"train.average_decay", steps > 20'000 ? "0.9998" : "0.999",
                    "the model is an average over recent steps, so it is good whenever the run stops"});
  // It gained at an exposure of 500, and not at 250.
  if (exposure(budget, situation) >= 400) {
    advice.push_back({"train.both_directions", fmt::format("{}", std::floor(budget.epochs / 2)),
                      "epochs in which half the pairs are reversed, to learn more from so few"});
  }
  if (budget.has_consistency) {
    advice.push_back(
        {"train.consistency", "1.5", "spends the spare time on a second pass, which resists overfitting"});
  }
  if (!situation.host.trains_on_gpu({}) && situation.speed.bfloat16 > situation.speed.float32)
    advice.push_back(
        {"train.precision", "bfloat16", "this processor is faster in it; remove it for one that lacks it"});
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

// Validating a pair takes about as long as training on one, and is kept to a twentieth of the time.
Advice validation_advice(const Situation& situation, const Budget& budget, double steps) {
  const double pairs_per_step = budget.epochs * static_cast<double>(situation.pairs) / steps;
  const double affordable = 20 * static_cast<double>(situation.valid_pairs) / pairs_per_step;
  const double interval = std::max(std::clamp(steps / 8, 100.0, 5000.0), affordable);
  return {"train.valid_every", std::to_string(std::llround(to_two_digits(interval))),
          "steps between validations, which also save a checkpoint"};
}

}  // namespace

std::vector<Advice> advise(const Situation& situation) {
  const Budget budget = choose_budget(situation);
  std::vector<Advice> advice{
      {"tokenizer.vocab_size", std::to_string(situation.vocabulary),
       "for both languages; it grows with the text, so that most pieces are seen often"},
      preset_advice(situation, budget),
      dropout_advice(situation, budget)};
  const double steps = add_batches(situation, budget, advice);
  add_optimizer(situation, budget, steps, advice);
  add_stopping(situation, budget, advice);
  advice.push_back(validation_advice(situation, budget, steps));
  return advice;
}

}  // namespace verto
