#include <unistd.h>

#include "checking.h"
#include "common/machine.h"

namespace verto::testing {
namespace {

class CheckedRun : public ::testing::Test {
 protected:
  CheckedRun() { write_tiny_run(folder); }

  [[nodiscard]] Outcome check(const Overrides& settings = {}) const {
    return run_on_config(folder, "check", settings);
  }

  Scratch folder;
};

TEST_F(CheckedRun, WritesNothingAndMarksEstimatesUntilPrepared) {
  const auto before = folder_state(folder);
  const Outcome first = check({"train.max_steps=100"});
  EXPECT_TRUE(first.succeeded());
  EXPECT_EQ(first.err, "");
  EXPECT_TRUE(mentions(first.out, {"estimates", "200 kept", "10 pairs from valid.en", "after 100 steps"}));
  EXPECT_EQ(folder_state(folder), before);

  ASSERT_TRUE(run_on_config(folder, "train").succeeded());
  const auto trained = folder_state(folder);
  const Json plan = check_as_json(folder).at("plan");
  EXPECT_EQ(plan.at("is_estimate"), false);
  EXPECT_EQ(plan.at("resumes_from"), 4);
  EXPECT_EQ(folder_state(folder), trained);
}

TEST_F(CheckedRun, CountsPairsAndParameters) {
  folder.write("train.en", folder.read("train.en") + "\n");
  folder.write("train.de", folder.read("train.de") + "allein\n");
  const Json plan = check_as_json(folder).at("plan");
  EXPECT_EQ(plan.at("pairs_kept"), 200);
  EXPECT_EQ(plan.at("pairs_dropped"), (Json{{"empty", 1}}));
  constexpr int attention = (4 * 16 * 16) + (4 * 16);
  constexpr int feed_forward = (2 * 16 * 32) + 32 + 16;
  constexpr int norms = 7 * 2 * 16;
  const int embeddings_and_bias = plan.at("target_vocab").get<int>() * (16 + 1);
  EXPECT_EQ(plan.at("parameters"), (3 * attention) + (2 * feed_forward) + norms + embeddings_and_bias);
}

TEST_F(CheckedRun, SaysBeforeStepOneHowMuchOfTheCorpusItSees) {
  write_tiny_run(folder, 400);
  const Outcome training = run_on_config(folder, "train", {"train.batch_sentences=16"});
  const std::string words = "this run sees about 16% of the corpus; one epoch takes 25 steps";
  EXPECT_TRUE(training.warned("partial-epoch", {words, "run.yaml:16 train.max_steps"}));
  EXPECT_LT(training.err.find(words), training.err.find("validation loss"));
  const Json last = parse_json(split_lines(folder.read("run/metrics.jsonl")).back());
  EXPECT_EQ(last.at("pairs_seen"), 64);
}

TEST_F(CheckedRun, TakesAnyBatchSizeAndForecastsItsSteps) {
  write_tiny_run(folder, 1000);
  const Overrides settings{"train.batch_tokens=333", "train.max_steps=", "train.epochs=1"};
  ASSERT_TRUE(run_on_config(folder, "prepare").succeeded());
  const Json plan = check_as_json(folder, settings).at("plan");
  EXPECT_NEAR(plan.at("batch_fill").get<double>(), 0.98, 0.015);
  EXPECT_TRUE(mentions(check(settings).out, {"up to 333 tokens", "% full"}));
  ASSERT_TRUE(run_on_config(folder, "train", settings).succeeded());
  const Json last = parse_json(split_lines(folder.read("run/metrics.jsonl")).back());
  EXPECT_NEAR(last.at("step").get<double>(), plan.at("steps_per_epoch").get<double>(), 1);
}

TEST_F(CheckedRun, RefusesTyingAcrossTwoTokenizers) {
  const Overrides settings{"model.tie_embeddings=all", "tokenizer.joint=false"};
  EXPECT_TRUE(
      check(settings).refused("tying-needs-joint", {"model.tie_embeddings", "joint tokenizer", "target"}));
  EXPECT_TRUE(suggested_fix_works(folder, "tying-needs-joint", settings));
  EXPECT_TRUE(
      check({"run_dir=other", "model.tie_embeddings=all", "tokenizer.source_model=run/model/source.model",
             "tokenizer.target_model=run/model/target.model"})
          .refused("tying-needs-joint", {"source.model", "target.model"}));
}

TEST_F(CheckedRun, RefusesAWidthThatHeadsDoNotDivide) {
  EXPECT_TRUE(check({"model.width=500", "model.heads=8"})
                  .refused("width-not-divisible", {"--set model.width", "--set model.heads", "to 512"}));
  EXPECT_TRUE(check({"model.width=15"}).refused("width-not-divisible", {"run.yaml:11 model.heads"}));
  EXPECT_TRUE(suggested_fix_works(folder, "width-not-divisible", {"model.width=15"}));
}

TEST_F(CheckedRun, RefusesABatchShorterThanASentenceUnlessAllowed) {
  std::string sentence = "x";
  for (int word = 1; word < 50; ++word) sentence += " x";
  folder.write("train.en", folder.read("train.en") + sentence + "\n");
  folder.write("train.de", folder.read("train.de") + sentence + ".\n");
  EXPECT_TRUE(check({"train.batch_tokens=32"}).refused("batch-too-small", {"tokens, not sentences"}));
  EXPECT_TRUE(check({"train.batch_tokens=32", "allow=batch-too-small"}).succeeded());
  EXPECT_TRUE(suggested_fix_works(folder, "batch-too-small", {"train.batch_tokens=32"}));
}

TEST_F(CheckedRun, WarnsOfANoamMultiplier) {
  EXPECT_TRUE(check({"train.learning_rate=2"}).warned("learning-rate-high", {"Noam"}));
  EXPECT_TRUE(suggested_fix_works(folder, "learning-rate-high", {"train.learning_rate=2"}));
}

TEST_F(CheckedRun, WarnsOfAWarmUpLongerThanTheRun) {
  EXPECT_TRUE(check({"train.warmup_steps=4000"}).warned("warmup-too-long", {"4000", "4 steps"}));
  EXPECT_TRUE(suggested_fix_works(folder, "warmup-too-long", {"train.warmup_steps=4000"}));
}

TEST_F(CheckedRun, OffersAFullEpochToAShortRun) {
  EXPECT_TRUE(suggested_fix_works(folder, "partial-epoch", {"train.max_steps=2"}));
}

TEST_F(CheckedRun, RefusesCosineWithoutAnEnd) {
  const Overrides settings{"train.schedule=cosine", "train.max_steps=", "train.patience=1",
                           "train.valid_every=1", "train.learning_rate=0"};
  EXPECT_TRUE(check(settings).refused("schedule-needs-end"));
  EXPECT_TRUE(suggested_fix_works(folder, "schedule-needs-end", settings));
}

TEST_F(CheckedRun, RefusesWhatCannotFitInMemory) {
  EXPECT_TRUE(run_on_config(folder, "train", {"model.width=1000000"})
                  .refused("too-little-memory", {"bytes", "TB", "lower model.width to 512"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "run"));
  EXPECT_TRUE(suggested_fix_works(folder, "too-little-memory", {"train.batch_tokens=1000000000"}));
  EXPECT_EQ(
      error_codes(check_as_json(folder, {"run_dir=other", "model.width=16777216", "data.train.source=gone"})),
      (std::vector<std::string>{"file-not-found", "too-little-memory"}));
}

TEST_F(CheckedRun, ReadsNoLargeCorpusForAModelThatCanNeverFit) {
  folder.write("train.en", std::string(3 << 20, '\n'));
  EXPECT_EQ(error_codes(check_as_json(folder, {"model.width=1000000"})),
            std::vector<std::string>{"too-little-memory"});
}

TEST_F(CheckedRun, RefusesAGpuThatIsNotThere) {
  if (machine_has_nvidia_gpu()) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_TRUE(check({"train.device=cuda"}).refused("no-gpu", {"--set train.device"}));
  EXPECT_TRUE(run_on_config(folder, "prepare", {"train.device=cuda"}).succeeded());
  EXPECT_TRUE(suggested_fix_works(folder, "no-gpu", {"train.device=cuda"}));
}

TEST_F(CheckedRun, RefusesARunFolderThatCannotBeWritten) {
  EXPECT_TRUE(check({"run_dir=train.en"}).refused("write-failed", {"train.en", "is not a folder"}));
  EXPECT_TRUE(check({"run_dir=train.en/deeper/run"}).refused("write-failed", {"is not a folder"}));
  if (::geteuid() == 0) return;  // root may write anywhere
  std::filesystem::create_directory(folder / "locked");
  std::filesystem::permissions(folder / "locked", std::filesystem::perms::owner_read);
  EXPECT_TRUE(check({"run_dir=locked/run"}).refused("write-failed", {"Permission denied"}));
}

TEST_F(CheckedRun, LeavesAnotherToolkitsFolderAlone) {
  folder.write("run/model_step_5000.pt", "weights");
  EXPECT_TRUE(check().refused("foreign-run", {"model_step_5000.pt"}));
  EXPECT_TRUE(suggested_fix_works(folder, "foreign-run", {}));
}

TEST_F(CheckedRun, OverwritesNothingOfTheUsers) {
  folder.write("run/model/model.json", "{}");
  folder.write("mine/config.yaml", "# my notes\n");
  folder.write("other/shards/train.en", folder.read("train.en"));
  const auto before = folder_state(folder);
  EXPECT_TRUE(run_on_config(folder, "train").refused("would-overwrite", {"run/model", "no checkpoint"}));
  EXPECT_TRUE(
      run_on_config(folder, "train", {"run_dir=mine"}).refused("would-overwrite", {"mine/config.yaml"}));
  for (const char* command : {"prepare", "train"}) {
    EXPECT_TRUE(
        run_on_config(folder, command, {"run_dir=other/", "data.train.source=./other/shards/train.en"})
            .refused("output-is-input", {"data.train[0].source"}));
  }
  EXPECT_EQ(folder_state(folder), before);
}

}  // namespace
}  // namespace verto::testing
