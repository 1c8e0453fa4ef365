#include "training/schedule.h"

#include <gtest/gtest.h>

#include <utility>

namespace verto {
namespace {

TEST(Schedule, WarmsUpAndThenFallsByTheInverseSquareRoot) {
  TrainOptions options{.learning_rate = 0.002, .warmup_steps = 100};
  EXPECT_DOUBLE_EQ(learning_rate_at(options, 1, 0), 0.00002);
  EXPECT_DOUBLE_EQ(learning_rate_at(options, 100, 0), 0.002);
  EXPECT_DOUBLE_EQ(learning_rate_at(options, 400, 0), 0.001);
  options.warmup_steps = 0;
  EXPECT_DOUBLE_EQ(learning_rate_at(options, 1, 0), 0.002);
}

TEST(Schedule, TheCosineRunsFromThePeakToNearlyNothingAtTheLimit) {
  const TrainOptions options{.learning_rate = 0.002, .warmup_steps = 100, .schedule = Schedule::cosine};
  EXPECT_DOUBLE_EQ(learning_rate_at(options, 101, 100 / 1100.0), 0.002);
  EXPECT_NEAR(learning_rate_at(options, 601, 600 / 1100.0), 0.001, 1e-12);
  EXPECT_GT(learning_rate_at(options, 1100, 1099 / 1100.0), 0);
  EXPECT_LT(learning_rate_at(options, 1100, 1099 / 1100.0), 1e-8);
}

// The state is all that a checkpoint keeps, so a resume on a slower machine is just a change of pace.
TEST(Schedule, TheCosineFitsALimitOnMinutesWhateverThePace) {
  const TrainOptions options{
      .max_minutes = 10, .learning_rate = 0.002, .warmup_steps = 100, .schedule = Schedule::cosine};
  for (const double later_pace : {0.1, 0.5, 2.0}) {
    TrainingState state;
    double rate = 0;
    double done = 0;
    while (done < 1) {
      const double previous = std::exchange(rate, learning_rate_at(options, ++state.step, done));
      ASSERT_TRUE(state.step <= 101 || rate < previous) << state.step;
      state.seconds += state.seconds < 300 ? 0.5 : later_pace;
      done = run_progress(options, state, 1000)->fraction;
    }
    EXPECT_LT(rate, 1e-7);
  }
}

TEST(Schedule, TheNearestLimitMeasuresProgress) {
  const TrainingState state{.step = 50, .position = {1, 500}, .seconds = 60};
  EXPECT_FALSE(run_progress({.patience = 3}, state, 1000));
  const auto progress = run_progress({.epochs = 2, .max_steps = 100, .max_minutes = 10}, state, 1000);
  ASSERT_TRUE(progress);
  EXPECT_DOUBLE_EQ(progress->fraction, 0.75);
  EXPECT_EQ(progress->limit, "train.epochs = 2");
}

}  // namespace
}  // namespace verto
