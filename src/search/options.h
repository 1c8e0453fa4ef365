#pragma once

#include <cstdint>

#include "base/options.h"

namespace verto {

// The `translate` section: used for validation, and stored in the model as its defaults.
struct SearchOptions {
  std::int64_t beam = 4;
  double length_penalty = 1;

  void declare(OptionSet& options);
};

}  // namespace verto
