#include "data/checks/line_shift.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/text.h"

namespace verto::data {
namespace {

// Shifted text of ordinary sentences gains about half a point a line. Text whose sides are unrelated
// reaches a weight of w by chance about once in e^(0.4 w) lines.
constexpr int certain_weight = 40;
constexpr int likely_weight = 12;

// In a large corpus, tables and lists can fit a shift by chance for some hundreds of lines. A slip there must
// have a point for each 200 pairs, or this many.
constexpr int overwhelming_weight = 400;
// Poor agreement alone may be a run of loose translations, so it must last longer.
constexpr int unrelated_weight = 100;

// 1 for a question, in Latin, Chinese or Arabic punctuation, and otherwise 0.
int mood_of(std::string_view text) {
  return text.ends_with('?') || text.ends_with("？") || text.ends_with("؟") ? 1 : 0;
}

int vote(int source_step, int target_step) {
  if (source_step == 0 || std::abs(source_step) != std::abs(target_step)) return 0;
  return source_step == target_step ? 1 : -1;
}

}  // namespace

std::string describe_slip(const Slip& slip) {
  if (slip.shift == 0) return "near here, the lengths of the two sides stop correlating";
  return fmt::format("near here, lengths stop correlating: from then on each source fits the target {} {}",
                     format_count(std::abs(slip.shift), "line"), slip.shift > 0 ? "later" : "earlier");
}

void AlignmentCheck::Side::add(std::string_view text, int position) {
  const auto length = std::ssize(text);
  const int mood = mood_of(text);
  const std::int64_t growth = length - last_length;
  const bool is_clear = std::abs(growth) > 2 + std::min<std::int64_t>(length, last_length) / 10;
  const int length_step = is_clear ? (growth > 0 ? 1 : -1) : 0;
  // In a corpus sorted by length, questions are the only signal left.
  steps[position] = static_cast<std::int8_t>(mood != last_mood ? 2 * (mood - last_mood) : length_step);
  last_length = length;
  last_mood = mood;
}

void AlignmentCheck::add(std::string_view source, std::string_view target, std::int64_t line) {
  ++pairs_;
  if (slip_weight_ >= overwhelming_weight) return;
  source_.add(source, filled_);
  target_.add(target, filled_);
  lines_[filled_] = line;
  if (++filled_ == window) judge_block();
}

AlignmentCheck::Votes AlignmentCheck::count_votes(int shift) const {
  const std::int8_t* source = &source_.steps[judged];
  const std::int8_t* target = &target_.steps[judged + shift];
  // Byte-wide and free of branches, so that the compiler vectorizes it.
  std::uint8_t agree = 0;
  std::uint8_t differ = 0;
  for (int i = 0; i < block; ++i) {
    const std::uint8_t counts = source[i] != 0 ? 1 : 0;
    agree += counts & (source[i] == target[i] ? 1U : 0U);
    differ += counts & (static_cast<std::int8_t>(source[i] + target[i]) == 0 ? 1U : 0U);
  }
  return {agree, differ};
}

void AlignmentCheck::judge_block() {
  const Votes straight = count_votes(0);
  weigh(0, 2 * straight.differ - straight.agree);
  // Sorting by total length makes the sides disagree, and then a shift either way agrees a little.
  const auto margin = [](const Votes& votes) { return std::max(0, votes.agree - votes.differ); };
  for (int shift = 1; shift <= widest_shift; ++shift) {
    const Votes later = count_votes(shift);
    const Votes earlier = count_votes(-shift);
    weigh(shift, later.agree - (2 * later.differ) - std::max(margin(straight), margin(earlier)));
    weigh(-shift, earlier.agree - (2 * earlier.differ) - std::max(margin(straight), margin(later)));
  }

  const auto slide = [](auto& values) {
    std::fill(std::shift_left(values.begin(), values.end(), block), values.end(), 0);
  };
  slide(source_.steps);
  slide(target_.steps);
  slide(lines_);
  filled_ -= block;
}

void AlignmentCheck::weigh(int shift, int evidence) {
  Suspicion& suspicion = suspicions_[shift + widest_shift];
  if (suspicion.weight == 0 && evidence > 0) suspicion.since_line = onset(shift);
  suspicion.weight = std::clamp(suspicion.weight + evidence, 0, overwhelming_weight);
  if (shift == 0 || suspicion.weight <= slip_weight_) return;
  slip_ = Slip{suspicion.since_line, shift};
  slip_weight_ = suspicion.weight;
}

// The line, in this block or the one before, from which the shift explains the most.
std::int64_t AlignmentCheck::onset(int shift) const {
  std::int64_t line = lines_[judged];
  int best = 0;
  int sum = 0;
  for (int i = judged + block - 1; i >= judged - block; --i) {
    const int straight = vote(source_.steps[i], target_.steps[i]);
    if (shift != 0) {
      sum += vote(source_.steps[i], target_.steps[i + shift]) - straight;
    } else {
      sum += straight < 0 ? 3 : -straight;
    }
    if (sum > best) {
      best = sum;
      line = lines_[i];
    }
  }
  return line;
}

// Of the stretches that last to the end.
std::optional<Slip> AlignmentCheck::strongest() const {
  std::optional<Slip> slip;
  int least_weight = likely_weight;
  for (int shift = -widest_shift; shift <= widest_shift; ++shift) {
    const Suspicion& suspicion = suspicions_[shift + widest_shift];
    if (shift == 0 || suspicion.weight < least_weight) continue;
    least_weight = suspicion.weight;
    slip = Slip{suspicion.since_line, shift};
  }
  const Suspicion& unrelated = suspicions_[widest_shift];
  if (!slip && unrelated.weight >= unrelated_weight) slip = Slip{unrelated.since_line, 0};
  return slip;
}

AlignmentCheck AlignmentCheck::finished() const {
  AlignmentCheck copy = *this;
  while (copy.filled_ > judged) copy.judge_block();
  return copy;
}

std::optional<Slip> AlignmentCheck::certain_slip() const {
  const AlignmentCheck whole = finished();
  const auto enough = std::clamp<std::int64_t>(pairs_ / 200, certain_weight, overwhelming_weight);
  return whole.slip_weight_ >= enough ? whole.slip_ : std::nullopt;
}

std::optional<Slip> AlignmentCheck::likely_slip() const {
  const std::optional<Slip> certain = certain_slip();
  return certain ? certain : finished().strongest();
}

}  // namespace verto::data
