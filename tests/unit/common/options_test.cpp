#include "common/options.h"

#include <gtest/gtest.h>

#include "common/machine.h"

namespace verto {
namespace {

TEST(Options, WholeNumbersAreReadAsPeopleTypeThemOrNotAtAll) {
  std::int64_t steps = 0;
  OptionSet options;
  const Option& option = options.add("steps", steps, {1, 1'000'000}, "");
  for (const char* text : {"100000", "100_000", "1e5", "+100000", "100000.0"}) {
    steps = 0;
    EXPECT_TRUE(option.set(text)) << text;
    EXPECT_EQ(steps, 100000) << text;
  }
  for (const char* text : {"", "0", "1e7", "1.5", "8.000", "8,000", "ten", "1e999", "99999999999999999999"}) {
    EXPECT_FALSE(option.set(text)) << text;
  }
  EXPECT_EQ(steps, 100000);
  EXPECT_EQ(option.expects, "a whole number from 1 to 1000000");
}

TEST(Options, RealNumbersSurviveTheirTextExactlyAndAreFinite) {
  double rate = 0.1 + 0.2;
  OptionSet options;
  const Option& option = options.add("rate", rate, {0}, "");
  ASSERT_TRUE(option.set(option.get().front()));
  EXPECT_EQ(rate, 0.1 + 0.2);
  for (const char* text : {"nan", "inf", "-1", "0,1"}) EXPECT_FALSE(option.set(text)) << text;
}

TEST(Options, AutoUnsetsAnOptionalChoice) {
  std::optional<Device> device;
  OptionSet options;
  const Option& option = options.add("device", device, device_choices(), "");
  EXPECT_TRUE(option.set("CUDA"));
  EXPECT_EQ(option.get(), std::vector<std::string>{"cuda"});
  EXPECT_FALSE(option.set("gpu"));
  EXPECT_TRUE(option.set("auto"));
  EXPECT_EQ(device, std::nullopt);
}

}  // namespace
}  // namespace verto
