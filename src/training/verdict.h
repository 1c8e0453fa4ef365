#pragma once

#include <optional>
#include <string>
#include "training/checkpoint.h"

namespace verto::training {

// What a run's validations say of it, and what to do next.
struct Verdict {
  enum class Kind { still_improving, converged, overfitting };

  Kind kind = Kind::still_improving;
  std::string reason;
  std::string advice;

  [[nodiscard]] std::string name() const;
};

// Nothing until there are two validations to compare.
std::optional<Verdict> verdict_on(const TrainingState& state);

}  // namespace verto::training
