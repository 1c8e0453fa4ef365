#include "common/progress_line.h"

#include <gtest/gtest.h>

namespace verto::testing {
namespace {

Progress training_at(double fraction) {
  return {"training", fraction, "step 1,100, loss 2.31, 1,400 tokens/s"};
}

TEST(ProgressLine, DropsWholeFactsAsTheWindowNarrows) {
  const auto line = [](std::size_t columns) { return progress_line(training_at(0.5), {600, 720}, columns); };
  EXPECT_EQ(line(100),
            "training [==========>         ] 50%, 12 min left, step 1,100, loss 2.31, 1,400 tokens/s");
  EXPECT_EQ(line(77), "training [=======>       ] 50%, 12 min left, step 1,100, loss 2.31");
  EXPECT_EQ(line(37), "training [===>  ] 50%, 12 min left");
  EXPECT_EQ(line(27), "training: 50%, 12 min left");
}

TEST(ProgressLine, NeverOutgrowsTheWindow) {
  for (std::size_t columns = 0; columns < 200; ++columns) {
    for (const double fraction : {-1.0, 0.0, 0.999, 7.0}) {
      const std::string line = progress_line(training_at(fraction), {1, 1e6}, columns);
      ASSERT_LE(line.size(), columns);
      ASSERT_EQ(line.find_first_of("\r\n\033"), std::string::npos);
    }
  }
}

TEST(ProgressLine, ClaimsNoMoreThanIsKnown) {
  EXPECT_EQ(describe_progress({"encoding", 0.9999, "9 pairs"}, {3, 0.2}), "99%, 1 s left, 9 pairs");
  EXPECT_EQ(describe_progress({"encoding", 0.0, ""}, {}), "0%");
  EXPECT_EQ(progress_line({"translating", std::nullopt, "5 lines"}, {42}, 80),
            "translating: 42 s so far, 5 lines");
}

}  // namespace
}  // namespace verto::testing
