#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "data/formats/text_pair.h"

namespace verto::data {

// Pairs are kept out of training by the hash of their source, so that no source is on both sides of a split.
std::uint64_t hash_source(std::string_view source);

// A pair that a model half wrote is kept out by these instead, if a scored pair has either of its sides.
using SideHashes = std::array<std::uint64_t, 2>;
SideHashes hash_sides(const TextPair& pair);

// All pairs whose source hashes into a range.
struct HoldOut {
  std::uint64_t first = 1;  // both ends are included, so the default holds nothing
  std::uint64_t last = 0;
  std::int64_t pairs = 0;  // how many of those given to the chooser

  [[nodiscard]] bool holds(std::uint64_t hash) const { return first <= hash && hash <= last; }
};

struct Exclusions {
  HoldOut valid;
  HoldOut test;
  std::set<std::uint64_t> overlap;  // sources that data.valid or data.test has, and the sides of scored pairs

  [[nodiscard]] std::optional<DropReason> judge(const TextPair& pair, bool is_synthetic = false) const;
};

// Finds the ranges in a first pass. Give it each usable training pair that is real.
class HoldOutChooser {
 public:
  explicit HoldOutChooser(std::int64_t test_pairs = 0) : test_pairs_(test_pairs) {}

  void add(const TextPair& pair);

  // About 5% of the pairs and at most 1,000, but at least one source if there are two.
  [[nodiscard]] HoldOut for_validation() const;
  // As near to the number asked for as whole sources allow.
  [[nodiscard]] HoldOut for_test(const HoldOut& validation) const;

  // Adds hash_sides of the pairs in a range that was chosen.
  void list_sides(const HoldOut& range, std::set<std::uint64_t>& hashes) const;

 private:
  [[nodiscard]] HoldOut choose(std::int64_t wanted, std::size_t sources, const HoldOut& taken) const;

  std::int64_t test_pairs_;
  std::map<std::uint64_t, std::int64_t> lowest_;          // pairs by hash, for the lowest hashes only
  std::set<std::pair<std::uint64_t, SideHashes>> sides_;  // of the same pairs
  std::uint64_t ceiling_ = std::numeric_limits<std::uint64_t>::max();
  std::int64_t pairs_ = 0;
};

}  // namespace verto::data
