#include <fmt/format.h>

#include "support/corpora.h"
#include "system/checking.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

class FirstPhase : public MethodFixture {
 protected:
  // With the end markers.
  std::int64_t tokens_in(const std::string& file) {
    const Outcome pieces = run_verto(folder_, {"tokenize", "--model", "run", "--ids", "-i", file});
    return std::ranges::count(pieces.out, ' ') + (2 * std::ranges::count(pieces.out, '\n'));
  }
};

TEST_F(FirstPhase, TwoEpochsTakeEachSideAsTheTargetOnceAndThePlanForeseesTheSteps) {
  ParallelText text = toy_corpus(400);
  for (std::string& target : text.target) target = fmt::format("{0} {0} {0}", target);
  folder_.write_lines("train.en", text.source);
  folder_.write_lines("train.de", text.target);
  const Settings settings{"train.max_steps=auto", "train.epochs=3", "train.both_directions=2",
                          "train.batch_tokens=256", "train.valid_every=1000"};
  const double foreseen = check_as_json(folder_, settings).at("plan").at("steps");
  const Outcome outcome = train(settings);
  ASSERT_TRUE(outcome.succeeded());
  EXPECT_TRUE(mentions(outcome.err, {"both until epoch 2", "is the last on both directions"}));
  const Json last = records("train").back();
  EXPECT_EQ(last.at("pairs_seen"), 1200);
  EXPECT_EQ(last.at("target_tokens_seen"), tokens_in("train.en") + (2 * tokens_in("train.de")));
  EXPECT_NEAR(last.at("step").get<double>(), foreseen, foreseen * 0.1);
}

TEST_F(FirstPhase, PatienceStartsAfterIt) {
  ASSERT_TRUE(train({"train.learning_rate=0", "train.valid_every=1", "train.patience=2",
                     "train.max_steps=100", "train.batch_sentences=20", "train.both_directions=0.5"})
                  .succeeded());
  EXPECT_EQ(records().back().at("step"), 7) << "five steps, and two more without a better result";
}

TEST_F(FirstPhase, ResumesExactly) {
  expect_exact_resume({"train.both_directions=1.5"});
}

TEST_F(FirstPhase, NeedsAJointTokenizerAndARunThatOutlastsIt) {
  EXPECT_TRUE(train({"train.both_directions=0.1", "tokenizer.joint=false"})
                  .refused("directions-need-joint", {"tokenizer.joint"}));
  EXPECT_TRUE(suggested_fix_works(folder_, "first-phase-too-long", {"train.both_directions=50"}));
}

}  // namespace
}  // namespace verto::testing
