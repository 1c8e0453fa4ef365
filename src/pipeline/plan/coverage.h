#pragma once

#include <algorithm>
#include <cmath>

namespace verto::pipeline {

// The share of a corpus's pairs that training has met at least once after `epochs`. Within the first epoch
// this is the expected share, since each of a pair's places in the shuffle may or may not have come.
inline double share_seen(double epochs, double repeat) {
  if (epochs >= 1) return std::min(1.0, epochs * repeat);
  const double whole_passes = std::floor(repeat);
  return 1 - (std::pow(1 - epochs, whole_passes) * (1 - (epochs * (repeat - whole_passes))));
}

}  // namespace verto::pipeline
