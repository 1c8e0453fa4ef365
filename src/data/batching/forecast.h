#pragma once

#include <cstdint>

#include "data/batching/batch.h"

namespace verto::data {

// One epoch, with repeats counted. Tokens include end markers.
struct EpochTotals {
  std::int64_t pairs = 0;
  std::int64_t source_tokens = 0;
  std::int64_t target_tokens = 0;
  // The standard deviation of sentence lengths over their mean. It matters only for batches of a few pairs.
  double length_spread = 0.5;
};

struct BatchForecast {
  std::int64_t steps_per_epoch = 0;
  std::int64_t batches_per_epoch = 0;
  double pairs_per_step = 0;  // in a step that the end of the epoch does not cut short
  double fullness = 0;        // mean tokens on the longer side of a batch, over batch_tokens
};

// What BatchStream will do, without reading data. Exact when only batch_sentences binds.
BatchForecast forecast_batches(const EpochTotals& epoch, const BatchLimits& limits, std::int64_t workers = 1);

}  // namespace verto::data
