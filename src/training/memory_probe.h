#pragma once

#include <cstdint>

#include "training/backend.h"

namespace verto::training {

// The most that a run can ask of its backend at once. Lengths are in tokens, with end markers.
struct WorstCase {
  std::int64_t batch_tokens = 0;  // on each side
  std::int64_t batch_pairs = 0;   // in all but rare batches
  std::int64_t longest_source = 0;
  std::int64_t longest_target = 0;

  std::int64_t valid_longest = 0;    // on either side
  std::int64_t valid_sentences = 0;  // in the search whose cache can grow largest
  std::int64_t valid_source_length = 0;
  std::int64_t valid_output_length = 0;
  std::int64_t beam = 1;
};

// Runs the worst batch and the worst validation on made-up sentences, so that memory runs out now
// (std::bad_alloc) and not days later. Changes no weight.
void probe_memory(TrainingBackend& backend, const model::Architecture& architecture, const WorstCase& worst);

}  // namespace verto::training
