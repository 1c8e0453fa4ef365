#include "search/constraints.h"

#include <algorithm>
#include <bit>

namespace verto::search {
namespace {

// The longest start of the spelling, short of the whole, that the tokens end with.
std::size_t tokens_begun(const TokenIds& spelling, std::span<const TokenId> tokens) {
  std::size_t count = std::min(spelling.size() - 1, tokens.size());
  while (count > 0 && !std::ranges::equal(tokens.last(count), std::span(spelling).first(count))) --count;
  return count;
}

bool has_bit(std::uint64_t bits, std::size_t index) {
  return ((bits >> index) & 1U) != 0;
}

}  // namespace

PhraseProgress progress_after(std::span<const Phrase> phrases, std::uint64_t written,
                              std::span<const TokenId> tokens) {
  double under_way = 0;
  for (std::size_t index = 0; index < phrases.size(); ++index) {
    if (has_bit(written, index)) continue;
    const auto is_spelt = [&](const TokenIds& spelling) {
      return spelling.size() <= tokens.size() && std::ranges::equal(tokens.last(spelling.size()), spelling);
    };
    if (std::ranges::any_of(phrases[index].spellings, is_spelt) || phrases[index].ends(tokens)) {
      written |= std::uint64_t{1} << index;
      continue;
    }
    for (const TokenIds& spelling : phrases[index].spellings) {
      under_way = std::max(under_way, static_cast<double>(tokens_begun(spelling, tokens)) /
                                          static_cast<double>(spelling.size()));
    }
  }
  return {written, std::popcount(written) + under_way};
}

TokenIds advancing_tokens(std::span<const Phrase> phrases, std::uint64_t written,
                          std::span<const TokenId> tokens) {
  TokenIds next;
  for (std::size_t index = 0; index < phrases.size(); ++index) {
    if (has_bit(written, index)) continue;
    for (const TokenIds& spelling : phrases[index].spellings) {
      const TokenId token = spelling[tokens_begun(spelling, tokens)];
      if (std::ranges::count(next, token) == 0) next.push_back(token);
    }
  }
  return next;
}

std::vector<bool> share_beam(std::span<const double> levels, std::size_t width) {
  std::vector<bool> taken(levels.size());
  const auto take = [&](std::size_t index) {
    if (width == 0 || taken[index]) return;
    taken[index] = true;
    --width;
  };
  if (!levels.empty()) take(std::ranges::max_element(levels) - levels.begin());
  double furthest = -1;
  for (std::size_t index = 0; index < levels.size(); ++index) {
    if (levels[index] > furthest) take(index);
    furthest = std::max(furthest, levels[index]);
  }
  for (std::size_t index = 0; index < levels.size(); ++index) take(index);
  return taken;
}

}  // namespace verto::search
