#include "system/checking.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

using Consistency = MethodFixture;

TEST_F(Consistency, ChangesTheGradientButNotWhatIsCountedOrTheMeaningOfTheLoss) {
  const Settings common{"train.max_steps=1", "model.dropout=0.3"};
  ASSERT_TRUE(train(with(common, {"run_dir=plain"})).succeeded());
  ASSERT_TRUE(train(with(common, {"train.consistency=20"})).succeeded());
  const Json plain = records("train", "plain").back();
  const Json twice = records("train").back();
  EXPECT_EQ(twice.at("target_tokens_seen"), plain.at("target_tokens_seen"));
  EXPECT_NEAR(twice.at("loss").get<double>(), plain.at("loss").get<double>(), 0.05);
  EXPECT_GT(twice.at("gradient_norm").get<double>(), 1.5 * plain.at("gradient_norm").get<double>());
}

TEST_F(Consistency, ResumesExactly) {
  expect_exact_resume({"train.consistency=2.5"});
}

TEST_F(Consistency, IsRefusedWithoutDropout) {
  const Settings settings{"train.consistency=2.5", "model.dropout=0"};
  EXPECT_TRUE(train(settings).refused("consistency-needs-dropout", {"train.consistency", "model.dropout"}));
  EXPECT_TRUE(suggested_fix_works(folder_, "consistency-needs-dropout", settings));
}

TEST_F(Consistency, NeedsTheMemoryOfABatchOfTwiceTheSize) {
  const auto memory = [&](const Settings& settings) {
    return check_as_json(folder_, settings).at("plan").at("memory_bytes");
  };
  EXPECT_EQ(memory({"train.consistency=1"}), memory({"train.batch_tokens=1024"}));
}

}  // namespace
}  // namespace verto::testing
