#include "data/batching/epoch_order.h"

#include <algorithm>
#include <cmath>

#include "common/random.h"

namespace verto::data {
namespace {

// These keep the keys apart from each other, and from other uses of the seed.
constexpr std::uint64_t shuffle_purpose = 0x73687566666c65;  // "shuffle"
constexpr std::uint64_t rotation_purpose = 0x726f74617465;   // "rotate"

// (a x b) mod `modulus`, where the product may pass 64 bits.
std::int64_t product_modulo(std::int64_t a, std::int64_t b, std::int64_t modulus) {
  return static_cast<std::int64_t>(static_cast<__int128>(a) * b % modulus);
}

}  // namespace

std::int64_t count_places(const CorpusExtent& corpus) {
  return std::llround(corpus.repeat * static_cast<double>(corpus.pairs));
}

std::int64_t count_places(const std::vector<CorpusExtent>& corpora) {
  std::int64_t places = 0;
  for (const CorpusExtent& corpus : corpora) places += count_places(corpus);
  return places;
}

EpochOrder::EpochOrder(const std::vector<CorpusExtent>& corpora, std::uint64_t seed, std::int64_t epoch)
    : shuffle_(count_places(corpora),
               derive_key({shuffle_purpose, seed, static_cast<std::uint64_t>(epoch)})) {
  std::int64_t first_slot = 0;
  std::int64_t first_pair = 0;
  for (const CorpusExtent& corpus : corpora) {
    const std::int64_t slots = count_places(corpus);
    if (slots > 0) {
      const std::int64_t window = slots % corpus.pairs;
      const std::uint64_t key = derive_key({rotation_purpose, seed, static_cast<std::uint64_t>(first_pair)});
      shares_.push_back({first_slot, first_pair, corpus.pairs, slots - window,
                         product_modulo(epoch, window, corpus.pairs), Permutation(corpus.pairs, key)});
    }
    first_slot += slots;
    first_pair += corpus.pairs;
  }
}

std::int64_t EpochOrder::pair_at(std::int64_t place) const {
  const std::int64_t slot = shuffle_.at(place);
  const Share& share = *(std::ranges::upper_bound(shares_, slot, {}, &Share::first_slot) - 1);
  const std::int64_t within = slot - share.first_slot;
  if (within < share.whole_slots) return share.first_pair + (within % share.pairs);
  return share.first_pair +
         share.rotation.at((share.window_start + within - share.whole_slots) % share.pairs);
}

}  // namespace verto::data
