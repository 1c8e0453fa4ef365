#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string_view>

namespace verto {

// Which pairs leave training to serve for validation: all whose source text hashes into a range.
struct HoldOut {
  std::uint64_t first = 1;  // both ends are included, so the default holds nothing
  std::uint64_t last = 0;
  std::int64_t pairs = 0;  // how many of those given to the chooser

  [[nodiscard]] bool holds(std::string_view source) const;
};

// Finds the range in a first pass: about 5% of the pairs and at most 1,000, but at least one source if
// there are two. Give it the source of each usable training pair.
class HoldOutChooser {
 public:
  void add(std::string_view source);

  [[nodiscard]] HoldOut choose() const;

 private:
  std::map<std::uint64_t, std::int64_t> lowest_;  // pairs by hash, for the lowest hashes only
  std::uint64_t ceiling_ = std::numeric_limits<std::uint64_t>::max();
  std::int64_t pairs_ = 0;
};

}  // namespace verto
