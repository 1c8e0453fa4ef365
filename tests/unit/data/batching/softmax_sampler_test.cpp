#include "data/batching/softmax_sampler.h"
#include <gtest/gtest.h>
#include <cmath>

namespace verto::testing {
namespace {

TEST(SoftmaxSampler, DrawsEachPieceWithTheChanceThatItStates) {
  std::vector<std::int64_t> counts(200);
  for (std::size_t id = 0; id < counts.size(); ++id)
    counts[id] = static_cast<std::int64_t>(20'000 / ((id + 1) * (id + 1)));
  const SoftmaxSampler sampler(counts, 50);
  constexpr int draws = 4000;
  std::vector<double> weighted(counts.size());
  for (int key = 0; key < draws; ++key) {
    const SoftmaxSample sample = sampler.draw(key);
    ASSERT_NEAR(static_cast<double>(sample.ids.size()), 50, 1);
    ASSERT_EQ(sample.ids.front(), 0);
    for (std::size_t index = 0; index < sample.ids.size(); ++index)
      weighted[sample.ids[index]] += std::exp(-sample.log_chances[index]) / draws;
  }
  for (const double mean : weighted) EXPECT_NEAR(mean, 1, 0.2);
}

}  // namespace

}  // namespace verto::testing
