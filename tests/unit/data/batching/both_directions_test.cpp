#include "data/transforms/both_directions.h"

#include <gtest/gtest.h>

namespace verto {
namespace {

TEST(BothDirections, TwoEpochsShowEachPairBothWaysAndEachReversesAboutHalf) {
  const BothDirections phase{.epochs = 4, .epoch_pairs = 1000};
  for (const std::int64_t epoch : {0, 2}) {
    int reversed = 0;
    for (std::int64_t number = 0; number < 1000; ++number) {
      EXPECT_NE(phase.reverses({epoch, 5}, number, 1), phase.reverses({epoch + 1, 700}, number, 1));
      reversed += phase.reverses({epoch, 5}, number, 1) ? 1 : 0;
    }
    EXPECT_NEAR(reversed, 500, 60);
  }
}

TEST(BothDirections, EndsAtAPlaceWithinAnEpoch) {
  const BothDirections phase{.epochs = 1.25, .epoch_pairs = 1000};
  EXPECT_TRUE(phase.holds_at({1, 249}));
  EXPECT_FALSE(phase.holds_at({1, 250}));
  EXPECT_FALSE(BothDirections().holds_at({0, 0}));
  for (std::int64_t number = 0; number < 50; ++number) EXPECT_FALSE(phase.reverses({1, 250}, number, 1));
}

}  // namespace
}  // namespace verto
