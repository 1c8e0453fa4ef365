#include "data/filters/drops.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/text.h"

namespace verto::data {
namespace {

// "OK." may well become nine pieces, so a ratio says nothing about pairs this short.
constexpr std::int64_t most_pieces_spared = 12;
constexpr std::int64_t highest_max_length = 4096;

constexpr std::array unusable_reasons{DropReason::empty, DropReason::invalid_text, DropReason::too_long,
                                      DropReason::length_ratio, DropReason::no_segment};

// Adds the setting behind the commonest reason, and the fix for it.
Diagnostic explain_drops(const Diagnostic& found, const DropCounts& counts, const CorpusNames& names,
                         const DataOptions& data, const Origins& origins, std::int64_t longest) {
  const DropReason commonest =
      *std::ranges::max_element(unusable_reasons, {}, [&](DropReason reason) { return counts[reason]; });
  const Diagnostic counted = found.at(
      names.files(), fmt::format("{} kept; dropped: {}", format_count(counts.kept), describe_drops(counts)));
  if (commonest == DropReason::too_long) {
    const std::int64_t enough =
        std::min(highest_max_length, longest > data.max_length ? longest : highest_max_length);
    const Diagnostic limited =
        counted.at(origins.of("data.max_length"), "is " + format_count(data.max_length, "piece"));
    if (enough <= data.max_length) return limited.fixed_by("split the text into one sentence a line");
    return limited.fixed_by(
        fmt::format("raise data.max_length to {}, or split the text into one sentence a line", enough),
        {fmt::format("data.max_length={}", enough)});
  }
  if (commonest == DropReason::length_ratio) {
    return counted.at(origins.of("data.max_length_ratio"), fmt::format("is {}", data.max_length_ratio))
        .fixed_by("check that the sides translate each other; if they do, raise data.max_length_ratio",
                  {fmt::format("data.max_length_ratio={}", data.max_length)});
  }
  if (commonest == DropReason::invalid_text) {
    return counted.at(names.encoding_origin, "is " + names.encoding)
        .fixed_by("set encoding to the one that the text was saved in, or save all of it as UTF-8");
  }
  if (commonest == DropReason::no_segment)
    return counted.fixed_by("put the text of each <tuv> in a <seg> element");
  return counted.fixed_by("fill in or remove the pairs that have a blank side");
}

}  // namespace

std::string_view to_string(DropReason reason) {
  constexpr std::array<std::string_view, drop_reasons.size()> names{
      "empty",         "invalid_text", "too_long", "length_ratio",   "duplicate", "held_out",
      "held_for_test", "overlap",      "heading",  "other_language", "no_segment"};
  return names.at(static_cast<std::size_t>(reason));
}

std::optional<DropReason> judge_text(const TextPair& pair) {
  if (pair.not_a_pair) return pair.not_a_pair;
  if (!pair.source_is_valid || !pair.target_is_valid) return DropReason::invalid_text;
  if (is_blank(pair.source) || is_blank(pair.target)) return DropReason::empty;
  return std::nullopt;
}

std::optional<DropReason> judge_lengths(std::int64_t source_pieces, std::int64_t target_pieces,
                                        const DataOptions& data) {
  const auto [shorter, longer] = std::minmax(source_pieces, target_pieces);
  if (shorter == 0) return DropReason::empty;
  if (longer > data.max_length) return DropReason::too_long;
  if (longer > most_pieces_spared &&
      static_cast<double>(longer) > data.max_length_ratio * static_cast<double>(shorter)) {
    return DropReason::length_ratio;
  }
  return std::nullopt;
}

DropCounts& DropCounts::operator+=(const DropCounts& other) {
  kept += other.kept;
  for (const DropReason reason : drop_reasons) (*this)[reason] += other[reason];
  return *this;
}

std::int64_t DropCounts::total() const {
  return std::accumulate(dropped.begin(), dropped.end(), kept);
}

std::string describe_drops(const DropCounts& counts) {
  std::string text;
  for (const DropReason reason : drop_reasons) {
    if (counts[reason] == 0) continue;
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", format_count(counts[reason]), to_string(reason));
  }
  return text;
}

void report_drops(const DropCounts& counts, const CorpusNames& names, const DataOptions& data,
                  const Origins& origins, Findings& findings, std::int64_t longest) {
  const std::int64_t total =
      counts.total() - counts[DropReason::heading] - counts[DropReason::other_language];
  if (total == 0) {
    findings.add(Diagnostic::error("no-usable-pairs", fmt::format("{} has no pairs", names.key))
                     .at(names.files(), "no sentences found")
                     .fixed_by("give a corpus that holds sentences and their translations"));
    return;
  }
  std::int64_t unusable = 0;
  for (const DropReason reason : unusable_reasons) unusable += counts[reason];
  if (unusable * 20 <= total) return;
  const std::string message =
      fmt::format("{} of {} in {} ({}) cannot be used", format_count(unusable), format_count(total, "pair"),
                  names.key, format_share(static_cast<double>(unusable) / static_cast<double>(total)));
  Diagnostic found = Diagnostic::warning("many-dropped", message);
  if (unusable * 2 > total) found = Diagnostic::error("many-dropped", message);
  if (unusable == total) found = Diagnostic::error("no-usable-pairs", message);
  findings.add(explain_drops(found, counts, names, data, origins, longest));
}

}  // namespace verto::data
