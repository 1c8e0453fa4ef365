#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string_view>
#include <vector>

namespace verto::metrics {

// A sorted multiset of views into a sequence of symbols: characters, or numbered words.
using Ngrams = std::vector<std::u32string_view>;

inline Ngrams ngrams_of(std::u32string_view symbols, std::size_t order) {
  Ngrams ngrams;
  for (std::size_t start = 0; start + order <= symbols.size(); ++start) {
    ngrams.push_back(symbols.substr(start, order));
  }
  std::ranges::sort(ngrams);
  return ngrams;
}

// Each n-gram counts as often as the side with fewer of it has it.
inline std::int64_t count_matches(const Ngrams& a, const Ngrams& b) {
  Ngrams shared;
  std::ranges::set_intersection(a, b, std::back_inserter(shared));
  return std::ssize(shared);
}

}  // namespace verto::metrics
