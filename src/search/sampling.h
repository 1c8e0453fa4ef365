#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "search/backend.h"

namespace verto::search {

// Applied in this order.
struct Sampling {
  std::optional<std::int64_t> top_k;  // keeps this many of the likeliest tokens
  double temperature = 1;             // divides their log-probabilities
  double top_p = 1;                   // keeps the fewest of those that hold this share of their probability
};

// One of the candidates, which are in any order and already cut to top_k. `chance` is uniform in [0, 1).
// The result keeps the model's own log-probability, which is minus infinity if none is finite.
Candidate sample(std::span<const Candidate> candidates, const Sampling& sampling, double chance);

}  // namespace verto::search
