#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "data/formats/text_pair.h"

namespace verto::data {

// Remembers pairs by a 64-bit hash, in 10 to 15 bytes each. Among 40 million distinct pairs, the chance
// that any two are confused is under 1 in 20,000.
class DuplicateFilter {
 public:
  // Whether an equal pair was given before.
  bool is_repeat(const TextPair& pair);

 private:
  struct Table {
    std::vector<std::uint64_t> slots;  // open addressing; 0 is free
    std::size_t used = 0;

    bool insert(std::uint64_t hash);
    void grow();
  };

  // Many small tables, so that growing one never doubles the memory held.
  std::array<Table, 256> tables_;
};

}  // namespace verto::data
