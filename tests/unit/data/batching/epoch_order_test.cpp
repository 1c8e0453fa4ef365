#include "data/batching/epoch_order.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

namespace verto {
namespace {

using Numbers = std::vector<std::int64_t>;

Numbers first_of(const Permutation& permutation, std::int64_t count) {
  Numbers values(count);
  for (std::int64_t index = 0; index < count; ++index) values[index] = permutation.at(index);
  return values;
}

Numbers epoch_of(const std::vector<CorpusExtent>& corpora, std::uint64_t seed, std::int64_t epoch) {
  const EpochOrder order(corpora, seed, epoch);
  Numbers pairs(count_places(corpora));
  for (std::int64_t place = 0; place < std::ssize(pairs); ++place) pairs[place] = order.pair_at(place);
  return pairs;
}

TEST(Permutation, IsABijectionAtEverySize) {
  for (std::int64_t size = 1; size <= 600; ++size) {
    Numbers values = first_of(Permutation(size, size), size);
    std::ranges::sort(values);
    for (std::int64_t index = 0; index < size; ++index) ASSERT_EQ(values[index], index) << size;
  }
}

TEST(Permutation, ReachesAllOrdersOfASmallSetEqually) {
  std::map<Numbers, int> counts;
  for (std::uint64_t key = 0; key < 24'000; ++key) ++counts[first_of(Permutation(4, key), 4)];
  ASSERT_EQ(counts.size(), 24);
  for (const auto& [order, count] : counts) EXPECT_NEAR(count, 1000, 130);
}

TEST(Permutation, SendsNeighboursFarApart) {
  for (const std::int64_t size : {1000, 8305, 65'536, 65'537}) {
    const Numbers values = first_of(Permutation(size, 1), size);
    double distance = 0;
    for (std::int64_t index = 1; index < size; ++index)
      distance += static_cast<double>(std::abs(values[index] - values[index - 1]));
    // Two independent places lie a third of the range apart.
    EXPECT_NEAR(distance / static_cast<double>(size * size), 1.0 / 3, 0.02) << size;
  }
}

// Stored runs resume into this order.
TEST(EpochOrder, IsPinned) {
  EXPECT_EQ(epoch_of({{10}}, 1, 0), (Numbers{7, 3, 8, 9, 0, 2, 6, 5, 1, 4}));
  EXPECT_EQ(epoch_of({{3, 2}, {8, 0.5}}, 7, 3), (Numbers{4, 1, 1, 7, 2, 5, 2, 9, 0, 0}));
  const EpochOrder large({{40'000'000}}, 1, 2);
  EXPECT_EQ((Numbers{large.pair_at(0), large.pair_at(1), large.pair_at(39'999'999)}),
            (Numbers{4'022'239, 32'477'749, 12'048'976}));
}

TEST(EpochOrder, DiffersBySeedAndEpoch) {
  EXPECT_NE(epoch_of({{50}}, 1, 0), epoch_of({{50}}, 2, 0));
  EXPECT_NE(epoch_of({{50}}, 1, 0), epoch_of({{50}}, 1, 1));
  EXPECT_NE(epoch_of({{50}}, 1, 2), epoch_of({{50}}, 2, 1));
}

TEST(EpochOrder, TheFirstHundredthDrawsEvenlyFromFortyShards) {
  const EpochOrder order({{40'000'000}}, 1, 0);
  std::vector<int> drawn(40);
  for (std::int64_t place = 0; place < 400'000; ++place) ++drawn[order.pair_at(place) / 1'000'000];
  for (const int count : drawn) EXPECT_NEAR(count, 10'000, 450);
}

TEST(EpochOrder, RepeatsAreWholePassesAndARotatingPart) {
  const std::vector<CorpusExtent> corpora{{10, 2}, {0, 3}, {20, 1.25}, {5, 0.01}, {12, 0.5}};
  EXPECT_EQ(count_places(corpora), 20 + 25 + 6);
  Numbers uses(47);
  for (std::int64_t epoch = 0; epoch < 4; ++epoch) {
    const Numbers pairs = epoch_of(corpora, 1, epoch);
    for (const std::int64_t pair : pairs) ++uses[pair];
    for (std::int64_t pair = 10; pair < 30; ++pair) EXPECT_GE(std::ranges::count(pairs, pair), 1);
  }
  Numbers expected(10, 8);
  expected.insert(expected.end(), 20, 5);
  expected.insert(expected.end(), 5, 0);
  expected.insert(expected.end(), 12, 2);
  EXPECT_EQ(uses, expected);
}

TEST(EpochOrder, AFractionOfACorpusComesFromAllOfIt) {
  std::set<std::int64_t> tenths;
  for (const std::int64_t pair : epoch_of({{10'000, 0.02}}, 1, 0)) tenths.insert(pair / 1000);
  EXPECT_EQ(tenths.size(), 10);
}

}  // namespace
}  // namespace verto
