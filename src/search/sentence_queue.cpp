#include "search/sentence_queue.h"

#include <algorithm>

namespace verto::search {

SentenceQueue::SentenceQueue(std::span<const SearchInput> inputs, std::vector<std::size_t> waiting)
    : inputs_(inputs), order_(std::move(waiting)) {
  std::ranges::stable_sort(order_, std::ranges::greater(),
                           [&](std::size_t index) { return inputs[index].source.size(); });
}

std::span<const std::size_t> SentenceQueue::take(std::int64_t sentences, std::int64_t tokens, bool is_idle) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t left = std::ssize(order_) - taken_;
  if (left == 0) return {};
  const std::int64_t fitting = std::min(sentences, tokens / std::ssize(inputs_[order_[taken_]].source));
  const std::int64_t count = std::clamp<std::int64_t>(fitting, is_idle ? 1 : 0, left);
  taken_ += count;
  return std::span(order_).subspan(taken_ - count, count);
}

}  // namespace verto::search
