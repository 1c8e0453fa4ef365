#pragma once

#include <cmath>
#include <vector>

#include "common/random.h"
#include "data/shards/pair_store.h"

namespace verto::testing {

// Pairs made from their numbers: every id is the number. Lengths are skewed, and the two sides are alike.
class MadeUpStore : public PairStore {
 public:
  explicit MadeUpStore(std::int64_t size, double target_ratio = 1)
      : size_(size), target_ratio_(target_ratio) {}

  [[nodiscard]] std::int64_t size() const override { return size_; }

  void read(std::int64_t number, EncodedPair& pair) const override {
    Random random(number);
    const double length = 2 - (5 * std::log((1 - random.uniform()) * (1 - random.uniform())));
    pair.source.assign(std::lround(length), static_cast<TokenId>(number));
    pair.target.assign(std::lround(length * target_ratio_ * (0.7 + (0.6 * random.uniform()))),
                       static_cast<TokenId>(number));
  }

 private:
  std::int64_t size_;
  double target_ratio_;
};

}  // namespace verto::testing
