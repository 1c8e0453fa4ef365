#include "system/checking.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

using MovingAverage = MethodFixture;

TEST_F(MovingAverage, FollowsTheWeightsOfThePlainRunByTheRampAndThenTheDecay) {
  const Settings common{"train.save_every=1", "train.keep_checkpoints=9", "train.learning_rate=0.01"};
  ASSERT_TRUE(train(with(common, {"run_dir=plain"})).succeeded());
  ASSERT_TRUE(train(with(common, {"train.average_decay=0.3"})).succeeded());
  EXPECT_EQ(hash_file(checkpoint(4) / "training_weights.safetensors"), weights_hash(checkpoint(4, "plain")));

  for (const auto& [step, decay] : {std::pair(2, 3.0 / 12), std::pair(4, 0.3)}) {
    const std::vector<float> before = weights_in(checkpoint(step - 1));
    const std::vector<float> weights = weights_in(checkpoint(step, "plain"));
    const std::vector<float> after = weights_in(checkpoint(step));
    for (std::size_t at = 0; at < after.size(); ++at) {
      ASSERT_NEAR(after[at], (decay * before[at]) + ((1 - decay) * weights[at]), 1e-6) << step;
    }
  }
}

TEST_F(MovingAverage, IsWhatValidationScoresAndTheModelHolds) {
  ASSERT_TRUE(train({"train.average_decay=0.999", "train.learning_rate=0.02"}).succeeded());
  EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(checkpoint(4)));
  const Outcome scored = run_verto(folder_, {"score", "--model", "run", "--source", "valid.en", "--target",
                                             "valid.de", "--precision", "float32", "--format", "jsonl"});
  LossSum sum;
  for (const std::string& line : split_lines(scored.out)) {
    sum.loss -= Json::parse(line).at("log_probability").get<double>();
    sum.tokens += Json::parse(line).at("tokens").get<std::int64_t>();
  }
  EXPECT_NEAR(records("valid").back().at("valid_loss").get<double>(), sum.mean(), 1e-4);
}

TEST_F(MovingAverage, ResumesExactly) {
  expect_exact_resume({"train.average_decay=0.9"});
}

TEST_F(MovingAverage, CanBeTurnedOnAndOffWithoutDisturbingTraining) {
  ASSERT_TRUE(train({"run_dir=plain", "train.max_steps=6"}).succeeded());
  ASSERT_TRUE(train({"train.max_steps=2"}).succeeded());
  ASSERT_TRUE(train({"train.max_steps=4", "train.average_decay=0.9"}).succeeded());
  EXPECT_TRUE(std::filesystem::exists(checkpoint(4) / "training_weights.safetensors"));
  ASSERT_TRUE(train({"train.max_steps=6"}).succeeded());
  EXPECT_FALSE(std::filesystem::exists(checkpoint(6) / "training_weights.safetensors"));
  expect_same_tensors("plain", 6);
}

TEST_F(MovingAverage, WarnsOfADecayGivenAsOpenNmtPyMeansIt) {
  EXPECT_TRUE(train({"run_dir=warned", "train.max_steps=1", "train.average_decay=1e-4"})
                  .warned("average-too-short", {"set it to 0.9999"}));
  EXPECT_TRUE(suggested_fix_works(folder_, "average-too-short", {"train.average_decay=1e-4"}));
}

TEST_F(MovingAverage, CountsInThePlansMemory) {
  const Json plain = check_as_json(folder_).at("plan");
  const Json averaged = check_as_json(folder_, {"train.average_decay=0.9"}).at("plan");
  EXPECT_NEAR(averaged.at("memory_bytes").get<double>() - plain.at("memory_bytes").get<double>(),
              4 * plain.at("parameters").get<double>(), 1000);
}

}  // namespace
}  // namespace verto::testing
