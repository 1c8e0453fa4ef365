#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/batching/batch.h"
#include "training/backend.h"

namespace verto::libtorch::gpu {

// The sizes of a recorded pass: room for any batch within the bounds, and for fillers to cover the rest.
struct FixedShape {
  explicit FixedShape(const training::BatchBounds& wanted);

  training::BatchBounds bounds;
  std::int64_t tokens = 0;     // on each side
  std::int64_t sentences = 0;  // real, filler and empty

  // A batch goes to the device as one array: these parts of `tokens` values, then both sides' offsets.
  enum Part { source_ids, target_ids, source_positions, target_positions, target_is_real, parts };
  [[nodiscard]] std::int64_t offsets_start() const { return parts * tokens; }
  [[nodiscard]] std::int64_t values() const { return offsets_start() + (2 * (sentences + 1)); }
};

// The least bounds that hold the batch.
training::BatchBounds bounds_of(const data::Batch& batch);

// The pairs from `first` on, as many as the bounds allow, and at least one.
data::Batch take_within(const data::Batch& batch, std::int64_t first, const training::BatchBounds& bounds);

// Writes the batch, which may be empty, into `values`, [shape.values()]. Filler pairs, which have tokens on
// both sides, take every row that is left, and empty pairs the sentences that are left.
void lay_out(const data::Batch& batch, const FixedShape& shape, TokenId filler_id,
             std::span<std::int32_t> values);

}  // namespace verto::libtorch::gpu
