#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace verto::demo {

struct Pair {
  std::string english;
  std::string german;

  bool operator==(const Pair&) const = default;
};

// Random sentences of the grammar, all different, and the same for a seed on any machine.
std::vector<Pair> draw_pairs(std::size_t count, std::uint64_t seed);

}  // namespace verto::demo
