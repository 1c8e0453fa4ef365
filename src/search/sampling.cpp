#include "search/sampling.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace verto::search {
namespace {

struct Weighted {
  float weight = 0;
  std::int32_t index = 0;  // of the candidate
};

// Leaves the fewest and heaviest that weigh at least `wanted`, and returns what they weigh.
double keep_nucleus(std::vector<Weighted>& entries, double wanted) {
  // Whatever is lighter than this weighs less, all together, than what is cut off. That spares sorting the
  // long tail.
  double total = 0;
  for (const Weighted& entry : entries) total += entry.weight;
  const double negligible = (total - wanted) / static_cast<double>(entries.size());
  std::erase_if(entries, [&](const Weighted& entry) { return entry.weight < negligible / 2; });
  std::ranges::stable_sort(entries, std::ranges::greater(), &Weighted::weight);

  double kept = 0;
  std::size_t count = 0;
  while (count < entries.size() && (count == 0 || kept < wanted)) kept += entries[count++].weight;
  entries.resize(count);
  return kept;
}

}  // namespace

Candidate sample(std::span<const Candidate> candidates, const Sampling& sampling, double chance) {
  float highest = Candidate().log_probability;
  for (const Candidate& candidate : candidates) highest = std::max(highest, candidate.log_probability);

  std::vector<Weighted> entries;
  entries.reserve(candidates.size());
  double total = 0;
  const auto sharpness = static_cast<float>(1 / sampling.temperature);
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    const float weight = std::exp((candidates[index].log_probability - highest) * sharpness);
    if (!(weight > 0)) continue;
    entries.push_back({weight, static_cast<std::int32_t>(index)});
    total += weight;
  }
  if (entries.empty()) return {};
  if (sampling.top_p < 1) total = keep_nucleus(entries, sampling.top_p * total);

  double left = chance * total;
  for (const Weighted& entry : entries) {
    left -= entry.weight;
    if (left < 0) return candidates[entry.index];
  }
  return candidates[entries.back().index];
}

}  // namespace verto::search
