#include "data/shards/stats.h"

namespace verto {

CorpusFigures DataFigures::kept() const {
  CorpusFigures sum;
  for (const CorpusFigures& corpus : corpora) {
    sum.pairs += corpus.pairs;
    sum.source_tokens += corpus.source_tokens;
    sum.target_tokens += corpus.target_tokens;
  }
  return sum;
}

std::int64_t DataFigures::dropped_pairs() const {
  std::int64_t sum = 0;
  for (const auto& [reason, count] : dropped) sum += count;
  return sum;
}

}  // namespace verto
