#pragma once

#include <algorithm>
#include <cstdint>

#include "data/batching/batch.h"

namespace verto::data {

// The size of some pairs, end markers included.
struct Load {
  std::int64_t pairs = 0;
  std::int64_t source_tokens = 0;
  std::int64_t target_tokens = 0;

  [[nodiscard]] std::int64_t tokens() const { return std::max(source_tokens, target_tokens); }

  Load operator+(const Load& more) const {
    return {pairs + more.pairs, source_tokens + more.source_tokens, target_tokens + more.target_tokens};
  }
};

// One pair always fits, however long.

inline bool fits_batch(const Load& load, const BatchLimits& limits) {
  return load.pairs == 1 ||
         (load.tokens() <= limits.batch_tokens && load.pairs <= limits.batch_sentences.value_or(load.pairs));
}

inline bool fits_update(const Load& load, const BatchLimits& limits) {
  if (!limits.update_tokens) return fits_batch(load, limits);
  return load.pairs == 1 || load.tokens() <= *limits.update_tokens;
}

}  // namespace verto::data
