#include "pipeline/clean/account.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace verto::pipeline {

void CleaningAccount::add(const std::string& file, std::int64_t line, const data::SampledPair& pair,
                          std::string_view reason, const data::Judgement* judgement) {
  constexpr std::size_t most_examples = 5;
  const auto example = [&](double score) { return Example{file + ":" + std::to_string(line), pair, score}; };
  ++read;
  ++(reason.empty() ? kept : dropped[std::string(reason)]);
  if (!reason.empty() && first_dropped[std::string(reason)].size() < most_examples)
    first_dropped[std::string(reason)].push_back(example(0));
  for (std::size_t index = 0; judgement != nullptr && index < scores.size(); ++index) {
    if (!judgement->scores[index]) continue;
    const double score = *judgement->scores[index];
    const double bar = std::ceil(score / Scores::bar_width) + Scores::bars_each_side - 1;
    ++scores[index].bars[static_cast<std::size_t>(std::clamp(bar, 0.0, (2.0 * Scores::bars_each_side) - 1))];
    if (score <= 0 && !reason.empty()) continue;
    std::vector<Example>& nearest = scores[index].nearest[score > 0 ? 1 : 0];
    const auto rank = std::ranges::upper_bound(nearest, std::abs(score), {},
                                               [](const Example& other) { return std::abs(other.score); });
    if (std::cmp_less(rank - nearest.begin(), most_examples)) nearest.insert(rank, example(score));
    if (nearest.size() > most_examples) nearest.pop_back();
  }
}

}  // namespace verto::pipeline
