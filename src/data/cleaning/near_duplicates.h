#pragma once

#include <cstdint>
#include <string>
#include <vector>
#include "data/cleaning/words.h"

namespace verto::data {

// Remembers pairs in a fixed 80 MB. Equal words are found among about the last eight million pairs, and
// nearly equal ones among the last half million.
class NearDuplicates {
 public:
  // Whether a pair was given before that differs only in case, spacing and punctuation or, if it is long, in
  // a word in twenty.
  bool is_repeat(const PairWords& pair);

 private:
  [[nodiscard]] std::u16string stored_at(std::uint32_t place) const;

  std::vector<std::uint32_t> fingerprints_ = std::vector<std::uint32_t>(1 << 23);
  std::vector<std::uint32_t> places_ =
      std::vector<std::uint32_t>(1 << 22);  // in the ring, by the least hash of three words in a row
  std::u16string ring_ = std::u16string(1 << 24, 0);  // for each pair, a count and that many words' hashes
  std::uint32_t end_ = 1;
};

}  // namespace verto::data
