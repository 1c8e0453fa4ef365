#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/filters/drops.h"
#include "data/shards/pair_store.h"
#include "data/shards/stats.h"
#include "tokenizer/tokenizer.h"

namespace verto {

// Adds pairs up to the stats on training data. A pair of a sample counts `times` over.
class StatsCounter {
 public:
  StatsCounter(std::size_t corpora, DataOptions data, TokenizerPair tokenizers);

  void leave_out(std::size_t corpus, DropReason reason, std::int64_t times = 1);

  // Applies the filters on length, and returns their verdict.
  std::optional<DropReason> judge(std::size_t corpus, const TextPair& text, const EncodedPair& ids,
                                  std::int64_t times = 1);

  [[nodiscard]] DataStats stats() const;

 private:
  DataOptions data_;
  TokenizerPair tokenizers_;
  DataStats stats_;
  std::vector<DropCounts> left_out_;
  std::vector<std::int64_t> source_lengths_;  // pairs by length
  std::vector<std::int64_t> target_lengths_;
};

}  // namespace verto
