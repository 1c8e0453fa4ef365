#include "verto/shape.h"

#include <gtest/gtest.h>

#include "support/assertions.h"

namespace verto::testing {
namespace {

TEST(Shape, AReshapeNamesTheAxisThatIsOff) {
  const auto problem =
      explain_reshape({{"tokens", 22}, {"vocab", 24003}}, {{"batch", 2}, {"time", 11}, {"vocab", 16001}});
  ASSERT_TRUE(problem);
  EXPECT_EQ(problem->code, "reshape-mismatch");
  EXPECT_EQ(
      problem->message,
      "cannot reshape [tokens=22, vocab=24003] (528066 values) to [batch=2, time=11, vocab=16001] (352022 "
      "values): vocab is 24003, expected 16001");
}

TEST(Shape, GivenOnlyACountItSaysWhatEachAxisWouldHaveToBe) {
  EXPECT_TRUE(refuses([] { require_reshape({{"values", 528066}}, {{"tokens", 22}, {"vocab", 16001}}); },
                      "reshape-mismatch", {"so vocab would have to be 24003"}));
}

TEST(Shape, AxesMayBeSplitAndJoined) {
  EXPECT_FALSE(explain_reshape({{"tokens", 22}, {"width", 8}}, {{"batch", 2}, {"time", 11}, {"width", 8}}));
  EXPECT_FALSE(explain_reshape({{"tokens", 22}, {"heads", 2}, {"head", 4}}, {{"tokens", 22}, {"width", 8}}));
  EXPECT_FALSE(explain_reshape({{"tokens", 0}, {"width", 8}}, {{"values", 0}}));
}

TEST(Shape, EqualCountsDoNotExcuseSwappedAxes) {
  EXPECT_TRUE(refuses([] { require_reshape({{"time", 2}, {"width", 3}}, {{"width", 3}, {"time", 2}}); },
                      "reshape-mismatch", {"transpose"}));
  EXPECT_TRUE(refuses([] { require_reshape({{"time", 2}, {"width", 3}}, {{"time", 3}, {"width", 2}}); },
                      "reshape-mismatch", {"time is 2, expected 3", "width is 3, expected 2"}));
}

TEST(Shape, SaysThatABatchAxisIsExtraOrMissing) {
  const Shape example{{"features", 5}};
  const Shape batch{{"batch", 16}, {"features", 5}};
  EXPECT_EQ(example.with_sizes({16, 5}), batch);
  EXPECT_TRUE(
      refuses([&] { require_shape("the input", batch, example); }, "shape-mismatch",
              {"the input is [batch=16, features=5], expected [features=5]: the batch axis is extra"}));
  EXPECT_TRUE(refuses([&] { require_shape("the input", batch.with_sizes({5}), batch); }, "shape-mismatch",
                      {"the batch axis is missing"}));
  EXPECT_TRUE(
      refuses([&] { require_reshape(batch, example); }, "reshape-mismatch", {"the batch axis is extra"}));
}

TEST(Shape, ANameMayStandTwice) {
  const auto problem = explain_mismatch("w", {{"width", 4}, {"width", 4}}, {{"width", 8}, {"width", 8}});
  ASSERT_TRUE(problem);
  EXPECT_TRUE(problem->message.ends_with("]: width is 4, expected 8"));
}

TEST(Shape, SizesAreCheckedIn64Bits) {
  EXPECT_EQ(Shape({{"a", 1 << 20}, {"b", 1 << 20}}).count(), std::int64_t{1} << 40);
  EXPECT_TRUE(
      refuses([] { static_cast<void>(Shape({{"a", std::int64_t{1} << 40}, {"b", 1 << 30}}).count()); },
              "invalid-shape", {"64 bits"}));
  EXPECT_TRUE(refuses([] { static_cast<void>(Shape({Axis{"a", -1}})); }, "invalid-shape", {"negative"}));
}

}  // namespace
}  // namespace verto::testing
