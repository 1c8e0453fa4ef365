#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "data/filters/drops.h"
#include "data/shards/pair_store.h"
#include "data/shards/stats.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

// Adds pairs up to the stats on training data. A pair of a sample counts `times` over.
class StatsCounter {
 public:
  StatsCounter(std::size_t corpora, data::DataOptions data, tokenizer::TokenizerPair tokenizers);

  void leave_out(std::size_t corpus, data::DropReason reason, std::int64_t times = 1);

  // Applies the filters on length, and returns their verdict.
  std::optional<data::DropReason> judge(std::size_t corpus, const data::TextPair& text,
                                        const data::EncodedPair& ids, std::int64_t times = 1);

  [[nodiscard]] data::DataStats stats() const;

 private:
  data::DataOptions data_;
  tokenizer::TokenizerPair tokenizers_;
  data::DataStats stats_;
  std::vector<data::DropCounts> left_out_;
  std::vector<std::int64_t> source_lengths_;  // pairs by length
  std::vector<std::int64_t> target_lengths_;
};

}  // namespace verto::pipeline
