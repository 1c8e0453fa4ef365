#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/tokens.h"

namespace verto::data {

// Sentences end to end, with no padding.
struct PackedSentences {
  TokenIds ids;                          // [tokens]
  std::vector<std::int32_t> offsets{0};  // [sentences + 1]

  [[nodiscard]] std::int64_t tokens() const { return static_cast<std::int64_t>(ids.size()); }
  [[nodiscard]] std::int64_t sentences() const { return static_cast<std::int64_t>(offsets.size()) - 1; }

  [[nodiscard]] std::int64_t length(std::int64_t sentence) const {
    return offsets[sentence + 1] - offsets[sentence];
  }

  void add(std::span<const TokenId> sentence, std::optional<TokenId> end_marker) {
    ids.insert(ids.end(), sentence.begin(), sentence.end());
    if (end_marker) ids.push_back(*end_marker);
    offsets.push_back(static_cast<std::int32_t>(ids.size()));
  }
};

// The target pieces that a sampled softmax sums over, each of which was drawn by itself.
struct SoftmaxSample {
  TokenIds ids;                    // rising; empty for the whole vocabulary
  std::vector<float> log_chances;  // [ids]
};

// The pairs of one forward pass. Sentences carry their end markers, which count as tokens; the decoder's
// input is the target moved one place on.
struct Batch {
  PackedSentences source;
  PackedSentences target;
  std::vector<std::int64_t> pair_numbers;  // [sentences], in the PairStore
  std::vector<std::int64_t> places;  // [sentences], in the epoch's order: differs between repeats of a pair
  SoftmaxSample softmax;             // the same for all batches of an update
};

// One worker's batches of an optimizer step, with the counts of all workers' batches.
struct Update {
  std::vector<Batch> batches;
  std::int64_t pairs = 0;
  std::int64_t source_tokens = 0;
  std::int64_t target_tokens = 0;
};

struct EndMarkers {
  std::optional<TokenId> source;
  TokenId target = 0;
};

// Tokens are counted on the side that has more of them.
struct BatchLimits {
  std::int64_t batch_tokens = 0;
  std::optional<std::int64_t> batch_sentences;
  std::optional<std::int64_t> update_tokens;  // unset: an update is one batch a worker
};

// All that must be saved to go on from the same place. It does not depend on batch sizes or workers.
struct DataPosition {
  std::int64_t epoch = 0;  // epochs completed
  std::int64_t place = 0;  // pairs taken from the current epoch's order

  bool operator==(const DataPosition&) const = default;
};

inline double epochs_done(const DataPosition& position, std::int64_t epoch_pairs) {
  return static_cast<double>(position.epoch) +
         (static_cast<double>(position.place) / static_cast<double>(epoch_pairs));
}

}  // namespace verto::data
