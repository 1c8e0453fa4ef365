#include "data/cleaning/lexicon.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace verto::data {
namespace {

constexpr std::size_t most_stems = 3000;  // on each side; their table takes 72 MB
constexpr int learning_rounds = 5;
constexpr float unexplained_share = 0.2F;

std::unordered_map<std::uint64_t, int> commonest_stems(std::span<const PairWords> sample, std::size_t side) {
  std::unordered_map<std::uint64_t, int> uses;
  for (const PairWords& pair : sample) {
    for (const std::uint64_t stem : pair[side].stems) ++uses[stem];
  }
  std::vector<std::pair<int, std::uint64_t>> ranked;
  for (const auto& [stem, count] : uses) {
    if (count > 1) ranked.emplace_back(-count, stem);
  }
  std::ranges::sort(ranked);
  std::unordered_map<std::uint64_t, int> ids;
  for (std::size_t rank = 0; rank < std::min(ranked.size(), most_stems); ++rank)
    ids[ranked[rank].second] = static_cast<int>(rank) + 1;
  return ids;
}

}  // namespace

Lexicon::Lexicon(std::span<const PairWords> sample)
    : ids_{commonest_stems(sample, 0), commonest_stems(sample, 1)}, counts_(no_counts()) {
  for (int round = 0; round < learning_rounds; ++round) {
    before_ = std::move(counts_);
    counts_ = no_counts();
    for (const PairWords& pair : sample) count(pair, 1);
  }
}

Lexicon::Counts Lexicon::no_counts() const {
  const std::array zeros{std::vector<float>(ids_[0].size() + 1), std::vector<float>(ids_[1].size() + 1)};
  return {std::vector<std::array<float, 2>>(zeros[0].size() * zeros[1].size()), zeros, zeros, zeros};
}

Lexicon::Ids Lexicon::ids_of(const PairWords& pair) const {
  Ids ids;
  for (const std::size_t side : {0, 1}) {
    for (const std::uint64_t stem : pair[side].stems) {
      const auto found = ids_[side].find(stem);
      ids[side].push_back(found == ids_[side].end() ? 0 : found->second);
    }
  }
  return ids;
}

std::size_t Lexicon::cell(std::size_t side, int own, int other) const {
  return ((side == 0 ? own : other) * (ids_[1].size() + 1)) + (side == 0 ? other : own);
}

float Lexicon::explain(const Counts& counts, std::size_t side, int stem, const std::vector<int>& others,
                       std::vector<float>& chances) const {
  const auto alone = static_cast<float>((counts.uses[side][stem] + 0.5) / (counts.all_uses[side] + 1));
  chances.resize(others.size());
  for (std::size_t index = 0; index < others.size(); ++index) {
    const float links = std::max(counts.links[cell(side, stem, others[index])][side], 0.0F);
    chances[index] = (links + alone) / (std::max(counts.explained[1 - side][others[index]], 0.0F) + 1);
  }
  return alone;
}

void Lexicon::count(const PairWords& pair, float weight) {
  const Ids ids = ids_of(pair);
  std::vector<float> chances;
  for (const std::size_t side : {0, 1}) {
    const std::vector<int>& others = ids[1 - side];
    for (const int stem : ids[side]) {
      const float alone = explain(before_, side, stem, others, chances);
      const float scale =
          weight / std::reduce(chances.begin(), chances.end(),
                               unexplained_share * alone * static_cast<float>(others.size() + 1));
      for (std::size_t index = 0; index < others.size(); ++index) {
        counts_.links[cell(side, stem, others[index])][side] += scale * chances[index];
        counts_.explained[1 - side][others[index]] += scale * chances[index];
      }
      counts_.uses[side][stem] += weight;
      counts_.all_uses[side] += weight;
    }
    if (!ids[side].empty()) counts_.endings[side][ids[side].back()] += weight;
  }
}

Lexicon::Evidence Lexicon::weigh(const PairWords& pair) const {
  const Ids ids = ids_of(pair);
  Evidence evidence;
  std::vector<float> chances;
  for (const std::size_t side : {0, 1}) {
    for (std::size_t place = 0; place < ids[side].size(); ++place) {
      const int stem = ids[side][place];
      const float alone = explain(counts_, side, stem, ids[1 - side], chances);
      const float given =
          std::reduce(chances.begin(), chances.end(), alone) / static_cast<float>(chances.size() + 1);
      // What is seldom seen may well have a translation that is not known yet.
      const float uses = counts_.uses[side][stem];
      float gain = std::log(std::lerp(1.0F, given / alone, (1 - unexplained_share) * uses / (uses + 3)));
      const bool is_shared_name = (stem == 0 || alone < 1e-3) &&
                                  std::ranges::count(pair[1 - side].stems, pair[side].stems[place]) > 0;
      if (is_shared_name) gain = std::max(gain, 2.5F);
      evidence[side].push_back(std::min(gain, 3.0F));
    }
  }
  return evidence;
}

double Lexicon::log_chance_of_ending(const PairWords& pair, std::size_t side) const {
  const auto found = pair[side].stems.empty() ? ids_[side].end() : ids_[side].find(pair[side].stems.back());
  const int stem = found == ids_[side].end() ? 0 : found->second;
  return std::log((counts_.endings[side][stem] + 0.3) / (counts_.uses[side][stem] + 3));
}

}  // namespace verto::data
