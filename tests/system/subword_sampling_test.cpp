#include "system/checking.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

using SampledSubwords = MethodFixture;

TEST_F(SampledSubwords, EachEpochIsSplitAfreshAndThePlanForeseesTheSteps) {
  const Settings settings{"train.max_steps=auto",  "train.epochs=2",    "train.subword_sampling=0.02",
                          "train.batch_tokens=64", "train.log_every=1", "train.valid_every=1000"};
  ASSERT_TRUE(run_on_config(folder_, "prepare", settings).succeeded());
  const Json plan = check_as_json(folder_, settings).at("plan");
  EXPECT_GT(plan.at("sampling_growth").get<double>(), 1.15);
  ASSERT_TRUE(train(settings).succeeded());
  const std::vector<Json> steps = records("train");
  EXPECT_NEAR(static_cast<double>(steps.size()), plan.at("steps").get<double>(),
              plan.at("steps").get<double>() * 0.1);
  const auto first_epoch =
      std::ranges::find_if(steps, [](const Json& step) { return step.at("pairs_seen") == 200; });
  ASSERT_NE(first_epoch, steps.end());
  EXPECT_NE(steps.back().at("target_tokens_seen"), 2 * first_epoch->at("target_tokens_seen").get<int>());
}

TEST_F(SampledSubwords, ResumeExactlyWithSeparateTokenizers) {
  expect_exact_resume({"train.subword_sampling=0.1", "tokenizer.joint=false"});
}

TEST_F(SampledSubwords, AreRefusedForATrainedOrBroughtBpe) {
  const Settings settings{"train.subword_sampling=0.5", "tokenizer.type=bpe"};
  EXPECT_TRUE(train(settings).refused("sampling-needs-unigram", {"tokenizer.type", "bpe"}));
  ASSERT_TRUE(run_on_config(folder_, "prepare", {"run_dir=other", "tokenizer.type=bpe"}).succeeded());
  EXPECT_TRUE(train({"train.subword_sampling=0.5", "tokenizer.source_model=other/tokenizer/joint.model"})
                  .refused("sampling-needs-unigram", {"joint.model is of type bpe"}));
  EXPECT_TRUE(suggested_fix_works(folder_, "sampling-needs-unigram", settings));
}

}  // namespace
}  // namespace verto::testing
