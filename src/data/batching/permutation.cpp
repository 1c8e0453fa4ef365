#include "data/batching/permutation.h"

#include <algorithm>
#include <bit>

#include "common/random.h"

namespace verto::data {
namespace {

// A network over very few bits reaches some orders far more often than others, so small sizes walk through a
// wider range than they need.
unsigned bits_for(std::uint64_t size) {
  constexpr unsigned least_bits = 6;
  return std::max<unsigned>(least_bits, std::bit_width(size == 0 ? 0 : size - 1));
}

std::uint64_t lowest_bits(std::uint64_t value, unsigned bits) {
  return value & ((std::uint64_t{1} << bits) - 1);
}

}  // namespace

Permutation::Permutation(std::int64_t size, std::uint64_t key)
    : size_(size), low_bits_(bits_for(size_) / 2), high_bits_(bits_for(size_) - low_bits_) {
  for (std::size_t round = 0; round < round_keys_.size(); ++round)
    round_keys_[round] = derive_key({key, round});
}

// Rounds add where the textbook network takes an exclusive or, which could only give even permutations.
std::uint64_t Permutation::scramble(std::uint64_t value) const {
  std::uint64_t low = lowest_bits(value, low_bits_);
  std::uint64_t high = value >> low_bits_;
  for (std::size_t round = 0; round < round_keys_.size(); round += 2) {
    high = lowest_bits(high + mix(round_keys_[round] + (low * golden_gamma)), high_bits_);
    low = lowest_bits(low + mix(round_keys_[round + 1] + (high * golden_gamma)), low_bits_);
  }
  return (high << low_bits_) | low;
}

std::int64_t Permutation::at(std::int64_t index) const {
  std::uint64_t value = scramble(index);
  while (value >= size_) value = scramble(value);
  return static_cast<std::int64_t>(value);
}

}  // namespace verto::data
