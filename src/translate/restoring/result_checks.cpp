#include "translate/restoring/result_checks.h"

#include <algorithm>
#include <span>

namespace verto::translate {
namespace {

// The most pieces that lie within one stretch's immediate repeats, if it comes three times, or is long and
// comes twice.
std::size_t repeated_pieces(std::span<const TokenId> ids) {
  constexpr std::size_t longest_period = 16;
  constexpr std::size_t long_period = 4;
  std::size_t most = 0;
  for (std::size_t period = 1; period <= longest_period; ++period) {
    for (std::size_t index = period, run = 0; index < ids.size(); ++index) {
      run = ids[index] == ids[index - period] ? run + 1 : 0;
      if (run >= (period < long_period ? std::max<std::size_t>(2 * period, 3) : period))
        most = std::max(most, run);
    }
  }
  return most;
}

}  // namespace

void check_result(const Segment& segment, const search::Hypothesis& hypothesis, std::string_view written,
                  double length_ratio, std::set<std::string>& flags) {
  if (hypothesis.reached_limit) flags.insert("length-cap");
  if (repeated_pieces(hypothesis.tokens) > 2 * repeated_pieces(segment.ids)) flags.insert("repetition");
  // A name or a short label may well be the same in both languages.
  if (written == segment.source.text && std::ranges::count(written, ' ') >= 3) flags.insert("untranslated");
  const double expected = static_cast<double>(segment.ids.size()) * (length_ratio > 0 ? length_ratio : 1);
  if (expected >= 12 && static_cast<double>(hypothesis.tokens.size()) < 0.45 * expected)
    flags.insert("too-short");
}

}  // namespace verto::translate
