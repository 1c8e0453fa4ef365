#include "corpus/hold_out.h"

#include <algorithm>

#include "base/hash.h"

namespace verto {
namespace {

constexpr std::int64_t most_held_out = 1000;
// More than are held out, so that a run of rare sources can be found between frequent ones.
constexpr std::size_t sources_tracked = 4 * most_held_out;

}  // namespace

bool HoldOut::holds(std::string_view source) const {
  if (first > last) return false;
  const std::uint64_t hash = hash64(source);
  return first <= hash && hash <= last;
}

void HoldOutChooser::add(std::string_view source) {
  ++pairs_;
  const std::uint64_t hash = hash64(source);
  if (hash > ceiling_) return;
  ++lowest_[hash];
  if (lowest_.size() <= sources_tracked) return;
  lowest_.erase(std::prev(lowest_.end()));
  ceiling_ = lowest_.rbegin()->first;
}

HoldOut HoldOutChooser::choose() const {
  if (lowest_.size() < 2) return {};
  const std::int64_t wanted = std::clamp<std::int64_t>(pairs_ / 20, 1, most_held_out);
  // The first run of neighbouring hashes with the most sources that fit; failing that, the rarest source.
  const auto rarest = std::ranges::min_element(lowest_, {}, [](const auto& source) { return source.second; });
  HoldOut best{rarest->first, rarest->first, rarest->second};
  std::int64_t most_sources = 0;
  std::int64_t sources = 0;
  std::int64_t pairs = 0;
  auto first = lowest_.begin();
  for (const auto& [hash, count] : lowest_) {
    ++sources;
    for (pairs += count; pairs > wanted; --sources) pairs -= (first++)->second;
    if (sources <= most_sources) continue;
    most_sources = sources;
    best = {first->first, hash, pairs};
  }
  return best;
}

}  // namespace verto
