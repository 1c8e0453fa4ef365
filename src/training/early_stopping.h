#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "training/checkpoint.h"
#include "training/options.h"
#include "verto/diagnostic.h"

namespace verto::training {

// What the losses and scores of a run say about it.

// False for a mean loss that is not finite, or so large that only ruined weights can give it.
bool is_plausible_loss(double loss);
inline constexpr double implausible_loss = 1e6;  // guessing at random costs about 10

// While neither has reached 1 BLEU, scores are noise, and the loss decides.
bool goes_by_loss(const ValidationResult& result, const ValidationResult& other, ValidMetric metric);
bool is_better(const ValidationResult& result, const ValidationResult& other, ValidMetric metric);

std::int64_t validations_since_best(std::span<const ValidationResult> history, ValidMetric metric);

// A warning if both losses are far above that of guessing among `vocab` pieces.
std::optional<Diagnostic> notice_explosion(const ValidationResult& result, std::int64_t vocab);

// A warning if validation loss has been rising while training loss falls.
std::optional<Diagnostic> notice_overfitting(std::span<const ValidationResult> history);

// A warning if fine-tuning has clearly lowered the scores of some validation set.
std::optional<Diagnostic> notice_forgetting(const ValidationResult& initial, const ValidationResult& best);

}  // namespace verto::training
