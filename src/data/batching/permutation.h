#pragma once

#include <array>
#include <cstdint>

namespace verto::data {

// A keyed shuffle of the numbers below `size` that takes no memory: a Feistel network over the next power of
// two, applied again until the result is in range. Stored runs depend on its exact values.
class Permutation {
 public:
  Permutation(std::int64_t size, std::uint64_t key);

  [[nodiscard]] std::int64_t at(std::int64_t index) const;  // `index` is below the size

 private:
  [[nodiscard]] std::uint64_t scramble(std::uint64_t value) const;

  std::uint64_t size_;
  unsigned low_bits_;
  unsigned high_bits_;
  std::array<std::uint64_t, 8> round_keys_{};
};

}  // namespace verto::data
