#include "translate/length_limits.h"

#include <algorithm>
#include <cmath>

namespace verto::translate {
namespace {

// For a model that does not say.

constexpr double assumed_length_ratio = 1.5;
constexpr std::int64_t most_markers = 4;

}  // namespace

LengthLimits::LengthLimits(const model::TextProfile& profile, std::int64_t positions)
    : room_(positions > 0 ? std::max<std::int64_t>(positions - most_markers, 2) : INT32_MAX),
      trained_(std::min(profile.longest_source > 0 ? profile.longest_source : model::assumed_longest_source,
                        room_ / 2)),
      max_length_(profile.max_length),
      // At least 1, since names and numbers are copied piece for piece.
      length_ratio_(profile.length_ratio > 0 ? std::clamp(profile.length_ratio, 1.0, 50.0)
                                             : assumed_length_ratio) {}

std::int64_t LengthLimits::sentence() const {
  return std::min(trained_ + (trained_ / 2) + 16, room_);
}

std::int64_t LengthLimits::unsplit() const {
  return std::min(std::max<std::int64_t>({1024, sentence(), max_length_}), room_);
}

std::int64_t LengthLimits::output(std::int64_t source) const {
  return std::min<std::int64_t>(std::llround(2 * length_ratio_ * static_cast<double>(source)) + 16, room_);
}

}  // namespace verto::translate
