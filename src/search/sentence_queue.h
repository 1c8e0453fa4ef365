#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "search/beam_search.h"

namespace verto::search {

// Hands sentences to workers, longest first: a lack of memory then shows at once, and workers finish
// together.
class SentenceQueue {
 public:
  // `waiting` are indices into `inputs`.
  SentenceQueue(std::span<const SearchInput> inputs, std::vector<std::size_t> waiting);

  // Up to `sentences`, whose count times the longest is within `tokens`. A worker that `is_idle` gets one at
  // least, while any is left.
  std::span<const std::size_t> take(std::int64_t sentences, std::int64_t tokens, bool is_idle);

 private:
  std::span<const SearchInput> inputs_;
  std::vector<std::size_t> order_;
  std::mutex mutex_;
  std::int64_t taken_ = 0;
};

}  // namespace verto::search
