#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace verto::metrics {

// Gives each distinct word a number, so that a line becomes a string with one symbol for each word.
class WordNumbers {
 public:
  std::u32string of(std::vector<std::u32string> words) {
    std::u32string symbols;
    for (std::u32string& word : words)
      symbols += numbers_.try_emplace(std::move(word), static_cast<char32_t>(numbers_.size())).first->second;
    return symbols;
  }

 private:
  std::unordered_map<std::u32string, char32_t> numbers_;
};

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
