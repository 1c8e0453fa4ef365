#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace verto::translate {

// Indices of `lengths`, grouped so that each group's count times its longest is at most `budget`. One that
// exceeds the budget by itself is a group of its own. The longest come first, so that a lack of memory shows
// at once.
inline std::vector<std::vector<std::size_t>> batches_by_length(const std::vector<std::int64_t>& lengths,
                                                               std::int64_t budget) {
  std::vector<std::size_t> order(lengths.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::ranges::greater(), [&](std::size_t index) { return lengths[index]; });

  std::vector<std::vector<std::size_t>> batches;
  for (const std::size_t index : order) {
    if (batches.empty() || (std::ssize(batches.back()) + 1) * lengths[batches.back().front()] > budget) {
      batches.emplace_back();
    }
    batches.back().push_back(index);
  }
  return batches;
}

}  // namespace verto::translate
