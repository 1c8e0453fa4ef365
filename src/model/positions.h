#pragma once

#include <cstdint>
#include <vector>

#include "model/architecture.h"

namespace verto::model {

// [positions, width]: the sines and cosines that are added to embeddings. Zeros for a model that has none.
std::vector<float> position_table(const Architecture& architecture, std::int64_t positions);

// T5's bucket for a key that lies `distance` places after its query. Near distances have one each, and far
// ones share them on a logarithmic scale. The encoder gives half of its buckets to each direction.
std::int64_t relative_bucket(const Architecture& architecture, Side side, std::int64_t distance);

// A stack's relative bias, spread out so that the biases of one query's keys lie side by side.
class BiasByDistance {
 public:
  BiasByDistance() = default;
  // `by_bucket` is [buckets, heads]. No sentence is longer than `longest`.
  BiasByDistance(const Architecture& architecture, Side side, const float* by_bucket, std::int64_t longest);

  [[nodiscard]] std::int64_t longest() const { return longest_; }
  [[nodiscard]] std::int64_t head_stride() const { return 2 * longest_; }
  // Indexed by the distance, which may be negative.
  [[nodiscard]] const float* of_head(std::int64_t head) const {
    return &values_[(head * head_stride()) + longest_];
  }

 private:
  std::int64_t longest_ = 0;
  std::vector<float> values_;  // [heads, 2 * longest]
};

}  // namespace verto::model
