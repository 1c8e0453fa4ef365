#pragma once

#include <span>
#include <string>

#include "common/hash.h"
#include "common/tokens.h"
#include "data/shards/stats.h"

namespace verto::data {

// Computes Manifest::data_identity. Checkpoints store it, so its value is part of their format.
class DataIdentity {
 public:
  void add(std::span<const TokenId> source, std::span<const TokenId> target) {
    for (const auto ids : {source, target}) {
      hasher_.add_field({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
    }
  }

  // Call once, after the last pair.
  std::string finish(std::span<const CorpusStats> corpora) {
    for (const CorpusStats& corpus : corpora) hasher_.add_number(corpus.pairs);
    return hasher_.add_number(std::ssize(corpora)).digest();
  }

 private:
  Hasher hasher_;
};

}  // namespace verto::data
