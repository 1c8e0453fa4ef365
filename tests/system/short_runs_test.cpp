#include "system/checking.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

using ShortRuns = MethodFixture;

TEST_F(ShortRuns, ResumeExactlyWithMuonAndASampledSoftmax) {
  expect_exact_resume({"train.optimizer=muon", "train.learning_rate=0.005", "train.weight_decay=0.1",
                       "train.sampled_softmax=40"});
}

TEST_F(ShortRuns, ResumeExactlyOnTheLinearSchedule) {
  const Settings settings{"train.max_steps=9", "train.schedule=linear", "train.save_every=3"};
  ASSERT_TRUE(train(with(settings, {"run_dir=straight"})).succeeded());
  ASSERT_TRUE(train(settings).succeeded());
  std::filesystem::remove_all(checkpoint(9));
  ASSERT_TRUE(train(settings).succeeded());
  expect_same_tensors("straight", 9);
}

TEST_F(ShortRuns, KeepTheirOptimizer) {
  ASSERT_TRUE(train({"train.optimizer=muon"}).succeeded());
  EXPECT_TRUE(
      train({"train.optimizer=adamw", "train.max_steps=6"}).refused("optimizer-changed", {"was muon"}));
  EXPECT_TRUE(train({"train.max_steps=6"}).succeeded());
}

TEST_F(ShortRuns, EndWithAVerdict) {
  const Outcome outcome = train({"train.max_steps=12", "train.valid_every=3", "train.learning_rate=0.01"});
  EXPECT_TRUE(mentions(outcome.err, {"verdict: still improving", "next: give it more time"}));
  EXPECT_TRUE(mentions(folder_.read("run/report.html"), {"Verdict: still improving"}));
}

TEST_F(ShortRuns, LanguagesOfTwoScriptsGetATokenizerEach) {
  write_tiny_run(folder_, 600);
  const auto is_joint = [&](const Settings& settings = {}) {
    return check_as_json(folder_, settings).at("plan").at("joint_tokenizer").get<bool>();
  };
  EXPECT_TRUE(is_joint());
  for (const char* file : {"train.de", "valid.de"}) {
    std::string cyrillic;
    for (const char letter : folder_.read(file))
      cyrillic += letter < 'A' || letter > 'z'
                      ? std::string(1, letter)
                      : std::string{'\xd0', static_cast<char>(0x90 + ((letter - 'A') % 32))};
    folder_.write(file, cyrillic);
  }
  EXPECT_FALSE(is_joint());
  EXPECT_TRUE(is_joint({"tokenizer.vocab_size=330"}));
  EXPECT_TRUE(is_joint({"train.both_directions=0.1"}));
  EXPECT_TRUE(mentions(run_verto(folder_, {"init", "--source", "train.en", "--target", "train.de"}).out,
                       {"joint: false"}));
  ASSERT_TRUE(train().succeeded());
  EXPECT_TRUE(train({"train.max_steps=5"}).succeeded());
  EXPECT_TRUE(train({"train.max_steps=6", "tokenizer.joint=false"}).succeeded());
  EXPECT_TRUE(train({"train.max_steps=7", "tokenizer.joint=true"}).refused("tokenizer-mismatch"));
}

}  // namespace

}  // namespace verto::testing
