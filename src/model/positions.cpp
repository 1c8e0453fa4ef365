#include "model/positions.h"

#include <algorithm>
#include <cmath>

namespace verto::model {

std::vector<float> position_table(const Architecture& architecture, std::int64_t positions) {
  const std::int64_t width = architecture.width;
  const bool is_fairseq = architecture.position_layout == PositionLayout::fairseq;
  const bool halves = architecture.position_layout != PositionLayout::interleaved;
  const std::int64_t sines = is_fairseq ? width / 2 : (width + 1) / 2;
  const std::int64_t period = is_fairseq ? 2 * std::max<std::int64_t>(sines - 1, 1) : width;
  std::vector<float> table(positions * width);
  for (std::int64_t i = 0; i < sines && architecture.has_sinusoids(); ++i) {
    const double frequency = std::pow(10000.0, -2.0 * static_cast<double>(i) / static_cast<double>(period));
    const std::int64_t sine_column = halves ? i : 2 * i;
    const std::int64_t cosine_column = halves ? sines + i : (2 * i) + 1;
    for (std::int64_t position = 0; position < positions; ++position) {
      const double angle = static_cast<double>(position + (is_fairseq ? 2 : 0)) * frequency;
      table[(position * width) + sine_column] = static_cast<float>(std::sin(angle));
      if (cosine_column < width)
        table[(position * width) + cosine_column] = static_cast<float>(std::cos(angle));
    }
  }
  return table;
}

std::int64_t relative_bucket(const Architecture& architecture, Side side, std::int64_t distance) {
  const bool looks_ahead = side == Side::source;
  const std::int64_t buckets = architecture.relative_buckets / (looks_ahead ? 2 : 1);
  const std::int64_t first = looks_ahead && distance > 0 ? buckets : 0;
  const std::int64_t reach = looks_ahead ? std::abs(distance) : std::max<std::int64_t>(-distance, 0);
  const std::int64_t exact = buckets / 2;
  if (reach < exact) return first + reach;
  // In float32, as the models were trained: some distances fall right on a boundary.
  const auto range = static_cast<float>(
      std::log(static_cast<double>(architecture.relative_max_distance) / static_cast<double>(exact)));
  const float share = std::log(static_cast<float>(reach) / static_cast<float>(exact)) / range;
  return first + std::min(buckets - 1,
                          exact + static_cast<std::int64_t>(share * static_cast<float>(buckets - exact)));
}

BiasByDistance::BiasByDistance(const Architecture& architecture, Side side, const float* by_bucket,
                               std::int64_t longest)
    : longest_(longest), values_(architecture.heads * head_stride()) {
  for (std::int64_t place = 0; place < head_stride(); ++place) {
    const float* heads =
        by_bucket + (relative_bucket(architecture, side, place - longest) * architecture.heads);
    for (std::int64_t head = 0; head < architecture.heads; ++head)
      values_[(head * head_stride()) + place] = heads[head];
  }
}

}  // namespace verto::model
