#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/findings.h"
#include "common/options.h"
#include "data/formats/text_pair.h"
#include "data/options.h"

namespace verto::data {

inline constexpr std::array drop_reasons{
    DropReason::empty,     DropReason::invalid_text,   DropReason::too_long,      DropReason::length_ratio,
    DropReason::duplicate, DropReason::held_out,       DropReason::held_for_test, DropReason::overlap,
    DropReason::heading,   DropReason::other_language, DropReason::no_segment};

// The enumerator's own name. Stored formats depend on it.
std::string_view to_string(DropReason reason);

// The reader's own verdict, `invalid_text` or `empty`, if any applies.
std::optional<DropReason> judge_text(const TextPair& pair);

// `too_long`, `length_ratio` or, for no pieces, `empty`. The counts leave out start and end markers.
std::optional<DropReason> judge_lengths(std::int64_t source_pieces, std::int64_t target_pieces,
                                        const DataOptions& data);

struct DropCounts {
  std::int64_t kept = 0;
  std::array<std::int64_t, drop_reasons.size()> dropped{};

  std::int64_t& operator[](DropReason reason) { return dropped[static_cast<std::size_t>(reason)]; }
  std::int64_t operator[](DropReason reason) const { return dropped[static_cast<std::size_t>(reason)]; }
  DropCounts& operator+=(const DropCounts& other);

  void count(std::optional<DropReason> verdict) { ++(verdict ? (*this)[*verdict] : kept); }
  [[nodiscard]] std::int64_t total() const;
};

// "3 empty, 1,200 too_long", or nothing if none were dropped.
std::string describe_drops(const DropCounts& counts);

// Warns when over 5% of a corpus is unusable, and refuses over half. Duplicates, held-out pairs and records
// that are no pairs do not count. `longest` is the most pieces seen on one side, if known, for the fix.
void report_drops(const DropCounts& counts, const CorpusNames& names, const DataOptions& data,
                  const Origins& origins, Findings& findings, std::int64_t longest = 0);

}  // namespace verto::data
