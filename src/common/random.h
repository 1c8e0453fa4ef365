#pragma once

#include <cstdint>
#include <initializer_list>

namespace verto {

// Random numbers that are the same with every compiler, which the standard distributions are not.
// Resuming a stored run depends on these exact values.

// The SplitMix64 finalizer: a bijection in which each input bit affects every output bit.
constexpr std::uint64_t mix(std::uint64_t value) {
  value = (value ^ (value >> 30U)) * 0xbf58476d1ce4e5b9U;
  value = (value ^ (value >> 27U)) * 0x94d049bb133111ebU;
  return value ^ (value >> 31U);
}

inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15U;

// One key from several numbers, such as a seed, an epoch and a round.
constexpr std::uint64_t derive_key(std::initializer_list<std::uint64_t> parts) {
  std::uint64_t key = 0;
  for (const std::uint64_t part : parts) key = mix(mix(key + golden_gamma) + part);
  return key;
}

class Random {
 public:
  explicit constexpr Random(std::uint64_t seed) : state_(mix(seed)) {}

  constexpr std::uint64_t next() { return mix(state_ += golden_gamma); }
  // In [0, bound). The bias is below bound / 2^64.
  constexpr std::uint64_t below(std::uint64_t bound) { return next() % bound; }
  // In [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11U) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

}  // namespace verto
