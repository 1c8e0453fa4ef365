#include "data/filters/hold_out.h"

#include <algorithm>
#include <ranges>

#include "common/hash.h"

namespace verto::data {
namespace {

constexpr std::int64_t most_held_out = 1000;

// More are tracked than are held out, so that a run of rare sources can be found between frequent ones.
constexpr std::size_t sources_tracked_per_pair = 4;

}  // namespace

std::uint64_t hash_source(std::string_view source) {
  return hash64(source);
}

SideHashes hash_sides(const TextPair& pair) {
  return {hash64(pair.source, 1), hash64(pair.target, 2)};
}

std::optional<DropReason> Exclusions::judge(const TextPair& pair, bool is_synthetic) const {
  if (is_synthetic) {
    const auto [source, target] = hash_sides(pair);
    return overlap.contains(source) || overlap.contains(target) ? std::optional(DropReason::overlap)
                                                                : std::nullopt;
  }
  const std::uint64_t hash = hash_source(pair.source);
  if (overlap.contains(hash)) return DropReason::overlap;
  if (valid.holds(hash)) return DropReason::held_out;
  return test.holds(hash) ? std::optional(DropReason::held_for_test) : std::nullopt;
}

void HoldOutChooser::add(const TextPair& pair) {
  ++pairs_;
  const std::uint64_t hash = hash_source(pair.source);
  if (hash > ceiling_) return;
  ++lowest_[hash];
  sides_.emplace(hash, hash_sides(pair));
  if (lowest_.size() <= sources_tracked_per_pair * (most_held_out + test_pairs_)) return;
  lowest_.erase(std::prev(lowest_.end()));
  ceiling_ = lowest_.rbegin()->first;
  sides_.erase(sides_.lower_bound({ceiling_ + 1, {}}), sides_.end());
}

void HoldOutChooser::list_sides(const HoldOut& range, std::set<std::uint64_t>& hashes) const {
  for (const auto& [hash, sides] : sides_) {
    if (range.holds(hash)) hashes.insert(sides.begin(), sides.end());
  }
}

HoldOut HoldOutChooser::for_validation() const {
  if (lowest_.size() < 2) return {};
  return choose(std::clamp<std::int64_t>(pairs_ / 20, 1, most_held_out),
                sources_tracked_per_pair * most_held_out, {});
}

HoldOut HoldOutChooser::for_test(const HoldOut& validation) const {
  return test_pairs_ == 0 ? HoldOut() : choose(test_pairs_, lowest_.size(), validation);
}

// The first run of neighbouring hashes with the most sources that fit; failing that, the rarest source.
HoldOut HoldOutChooser::choose(std::int64_t wanted, std::size_t sources, const HoldOut& taken) const {
  HoldOut best;
  std::int64_t most_sources = 0;
  std::int64_t run_sources = 0;
  std::int64_t run_pairs = 0;
  auto first = lowest_.begin();
  for (const auto& [hash, count] : lowest_ | std::views::take(sources)) {
    const bool is_taken = taken.holds(hash);
    if (!is_taken && most_sources == 0 && (best.pairs == 0 || count < best.pairs)) best = {hash, hash, count};
    ++run_sources;
    for (run_pairs += count; run_pairs > (is_taken ? 0 : wanted); --run_sources)
      run_pairs -= (first++)->second;
    if (run_sources <= most_sources) continue;
    most_sources = run_sources;
    best = {first->first, hash, run_pairs};
  }
  return best;
}

}  // namespace verto::data
