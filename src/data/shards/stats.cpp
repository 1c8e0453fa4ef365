#include "data/shards/stats.h"

namespace verto::data {

CorpusStats DataStats::kept() const {
  CorpusStats sum;
  for (const CorpusStats& corpus : corpora) {
    sum.pairs += corpus.pairs;
    sum.source_tokens += corpus.source_tokens;
    sum.target_tokens += corpus.target_tokens;
  }
  return sum;
}

std::int64_t DataStats::dropped_pairs() const {
  std::int64_t sum = 0;
  for (const auto& [reason, count] : dropped) sum += count;
  return sum;
}

}  // namespace verto::data
