#include "training/shortlist_learning.h"

#include <algorithm>

namespace verto::training {

namespace {

constexpr std::int64_t most_pairs = 500'000;
constexpr std::size_t most_pairs_per_piece = 2000;
constexpr std::size_t common_size = 150;
constexpr std::size_t most_per_piece = 60;
constexpr double least_share = 0.005;  // of the pairs that have a source piece

void drop_repeats(TokenIds& ids) {
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
}

// Counts in how many sentences each piece is.
class PieceCounts {
 public:
  explicit PieceCounts(std::int64_t vocabulary) : counts_(vocabulary) {}

  void add(const TokenIds& distinct) {
    for (const TokenId id : distinct) {
      if (counts_[id]++ == 0) seen_.push_back(id);
    }
  }

  // Adds the commonest to `list`, and starts again.
  void move_commonest(std::size_t most, double least_count, TokenIds& list) {
    const auto last = seen_.begin() + static_cast<std::ptrdiff_t>(std::min(most, seen_.size()));
    std::ranges::nth_element(seen_, last, {}, [&](TokenId id) { return std::pair(-counts_[id], id); });
    std::copy_if(seen_.begin(), last, std::back_inserter(list),
                 [&](TokenId id) { return counts_[id] >= least_count; });
    drop_repeats(list);
    for (const TokenId id : seen_) counts_[id] = 0;
    seen_.clear();
  }

 private:
  std::vector<int> counts_;
  TokenIds seen_;
};

}  // namespace

model::Shortlist learn_shortlist(model::Shortlist shortlist, const data::PairStore& pairs,
                                 std::int64_t target_vocab) {
  std::vector<TokenIds> targets(std::min(pairs.size(), most_pairs));
  std::vector<std::vector<std::int32_t>> holders(shortlist.by_source.size());  // of each source piece
  PieceCounts counts(target_vocab);
  data::EncodedPair pair;
  for (std::int32_t index = 0; index < std::ssize(targets); ++index) {
    pairs.read(index * pairs.size() / std::ssize(targets), pair);
    drop_repeats(pair.source);
    drop_repeats(pair.target);
    for (const TokenId id : pair.source) holders[id].push_back(index);
    counts.add(targets[index] = pair.target);
  }
  counts.move_commonest(common_size, 1, shortlist.common);
  for (TokenIds& target : targets)
    std::erase_if(target, [&](TokenId id) { return std::ranges::binary_search(shortlist.common, id); });

  for (std::size_t piece = 0; piece < holders.size(); ++piece) {
    const std::size_t size = std::min(holders[piece].size(), most_pairs_per_piece);
    for (std::size_t index = 0; index < size; ++index)
      counts.add(targets[holders[piece][index * holders[piece].size() / size]]);
    counts.move_commonest(most_per_piece, least_share * static_cast<double>(size),
                          shortlist.by_source[piece]);
  }
  shortlist.is_learnt = true;
  return shortlist;
}

}  // namespace verto::training
