#pragma once

#include <cstdint>
#include <vector>

#include "common/tokens.h"

namespace verto::data {

// A sentence pair as ids, without start or end markers.
struct EncodedPair {
  TokenIds source;
  TokenIds target;
};

// The pairs of one corpus. Corpora follow one another in the numbering of pairs.
struct CorpusExtent {
  std::int64_t pairs = 0;
  double repeat = 1;
};

// Encoded pairs by number. Shards are the real one.
class PairStore {
 public:
  virtual ~PairStore() = default;

  [[nodiscard]] virtual std::int64_t size() const = 0;
  // Fills `pair`, reusing its storage. Throws Error if the stored pair is damaged.
  virtual void read(std::int64_t number, EncodedPair& pair) const = 0;
};

}  // namespace verto::data
