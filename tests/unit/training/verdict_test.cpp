#include "training/verdict.h"
#include <gtest/gtest.h>

namespace verto::testing {
namespace {

std::string verdict_for(const std::vector<double>& losses, const std::vector<double>& chrfs) {
  TrainingState state;
  for (std::size_t index = 0; index < losses.size(); ++index) {
    const auto step = static_cast<std::int64_t>(index) + 1;
    state.validations.push_back({.step = step,
                                 .loss = losses[index],
                                 .chrf = chrfs[index],
                                 .training_loss = 4 / static_cast<double>(step)});
  }
  return verdict_on(state) ? verdict_on(state)->name() : "none";
}

TEST(Verdict, GoesByTheSecondHalfOfTheRun) {
  EXPECT_EQ(verdict_for({3}, {30}), "none");
  EXPECT_EQ(verdict_for({3, 2.5, 2.2, 2.19}, {30, 40, 45, 45}), "still improving");
  EXPECT_EQ(verdict_for({3, 2.02, 2.01, 2}, {30, 50, 50.3, 50.4}), "converged");
  EXPECT_EQ(verdict_for({3, 2, 2.1, 2.3}, {30, 50, 50, 49}), "overfitting");
  EXPECT_EQ(verdict_for({3, 2, 2.1, 2.1}, {30, 50, 51, 51}), "converged");
}

}  // namespace

}  // namespace verto::testing
