#include "training/early_stopping.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"

namespace verto::training {

bool is_plausible_loss(double loss) {
  return loss < implausible_loss;  // NaN fails the comparison
}

bool goes_by_loss(const ValidationResult& result, const ValidationResult& other, ValidMetric metric) {
  return metric == ValidMetric::loss || std::max(result.bleu, other.bleu) < 1;
}

bool is_better(const ValidationResult& result, const ValidationResult& other, ValidMetric metric) {
  if (!goes_by_loss(result, other, metric)) {
    const auto score = metric == ValidMetric::bleu ? &ValidationResult::bleu : &ValidationResult::chrf;
    return result.*score > other.*score;
  }
  return result.loss < other.loss;
}

std::int64_t validations_since_best(std::span<const ValidationResult> history, ValidMetric metric) {
  std::int64_t best = 0;
  for (std::int64_t index = 1; index < std::ssize(history); ++index) {
    if (is_better(history[index], history[best], metric)) best = index;
  }
  return history.empty() ? 0 : std::ssize(history) - 1 - best;
}

std::optional<Diagnostic> notice_explosion(const ValidationResult& result, std::int64_t vocab) {
  const double guessing = std::log(static_cast<double>(vocab));
  if (std::min(result.loss, result.training_loss) < 3 * guessing) return std::nullopt;
  return Diagnostic::warning("loss-exploded", "the model does far worse than guessing")
      .at(fmt::format("step {}", result.step),
          fmt::format("validation loss {:.1f}, training loss {:.1f}; guessing costs {:.1f}", result.loss,
                      result.training_loss, guessing))
      .fixed_by("lower train.learning_rate, and start a new run, with train.init_from if model/ is sound");
}

std::optional<Diagnostic> notice_overfitting(std::span<const ValidationResult> history) {
  constexpr std::int64_t many_checks = 4;
  constexpr double clear_change = 1.02;
  const auto lowest = std::ranges::min_element(history, {}, &ValidationResult::loss);
  const std::int64_t checks_since = history.end() - lowest - 1;
  if (checks_since < many_checks) return std::nullopt;
  const ValidationResult& latest = history.back();
  if (latest.loss < lowest->loss * clear_change ||
      latest.training_loss * clear_change > lowest->training_loss) {
    return std::nullopt;
  }
  const auto losses = [](const ValidationResult& result) {
    return fmt::format("validation loss {:.3f}, training loss {:.3f}", result.loss, result.training_loss);
  };
  return Diagnostic::warning(
             "overfitting",
             fmt::format("validation loss has been above its lowest for {} while training loss "
                         "fell: the model is learning its corpus by heart",
                         format_count(checks_since, "check")))
      .at(fmt::format("step {}", lowest->step), losses(*lowest))
      .at(fmt::format("step {}", latest.step), losses(latest))
      .fixed_by(
          "model/ keeps the best, not the last; to do better, add data, raise model.dropout or choose a "
          "smaller model.preset");
}

std::optional<Diagnostic> notice_forgetting(const ValidationResult& initial, const ValidationResult& best) {
  Diagnostic warning =
      Diagnostic::warning("forgetting", "fine-tuning has made the model worse on some text")
          .fixed_by("to keep it, add pairs of that kind to data.train, or lower train.learning_rate");
  for (const SetScores& before : initial.sets) {
    const auto after = std::ranges::find(best.sets, before.name, &SetScores::name);
    if (after != best.sets.end() && before.bleu - after->bleu > std::max(1.0, before.bleu / 10))
      warning =
          warning.at(before.name, fmt::format("fell from {:.1f} to {:.1f} BLEU", before.bleu, after->bleu));
  }
  return warning.evidence.empty() ? std::nullopt : std::optional(warning);
}

}  // namespace verto::training
