#include <csignal>
#include <thread>

#include "common/random.h"
#include "system/train_fixture.h"

namespace verto::testing {
namespace {

class Resuming : public TrainFixture {
 protected:
  void expect_same_run(const std::string& other, std::int64_t step) {
    for (const char* file : {"model.safetensors", "first_moment.safetensors", "second_moment.safetensors"}) {
      EXPECT_EQ(hash_file(checkpoint(step) / file), hash_file(checkpoint(step, other) / file)) << file;
    }
    EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(folder_ / other / "model"));
  }

  static bool has_logged_a_step(const Process& process) {
    return process.err_so_far().find("  loss ") != std::string::npos;
  }

  const Settings endless_{"train.max_steps=100000000", "train.log_every=1", "train.valid_every=1000000"};
};

TEST_F(Resuming, TenStepsTwiceAreTwentySteps) {
  const Settings common{"train.valid_every=4", "train.threads=2", "train.valid_metric=loss"};
  ASSERT_TRUE(train(with(common, {"train.max_steps=20", "run_dir=straight"})).succeeded());
  ASSERT_TRUE(train(with(common, {"train.max_steps=10"})).succeeded());
  ASSERT_TRUE(train(with(common, {"train.max_steps=20"})).succeeded());
  expect_same_run("straight", 20);
  EXPECT_EQ(describe_checkpoint(checkpoint(20)).state.validations.size(), 5)
      << "step 10 does not count toward patience";
}

TEST_F(Resuming, AnySequenceOfKillsEndsWithTheSameBytesAndRecords) {
  const Settings settings{"train.max_steps=60", "train.log_every=2", "train.save_every=3",
                          "train.valid_every=7", "train.keep_checkpoints=1"};
  ASSERT_TRUE(train(with(settings, {"run_dir=straight"})).succeeded());
  Random random(1);
  int interruptions = 0;
  for (const int signal : {SIGKILL, SIGTERM, SIGKILL, SIGINT, SIGKILL, SIGKILL}) {
    Process process(launch_on_config(folder_, "train", settings));
    if (!process.runs_until([&] { return has_logged_a_step(process); })) break;
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(30000)));
    process.signal(signal);
    const Outcome outcome = process.wait();
    if (signal != SIGKILL) {
      EXPECT_TRUE(outcome.stopped_by(signal));
    }
    ++interruptions;
  }
  EXPECT_GT(interruptions, 0);
  ASSERT_TRUE(train(settings).succeeded());
  expect_same_run("straight", 60);
  EXPECT_EQ(records(), records("", "straight"));
}

TEST_F(Resuming, ASignalSavesTheStepItStoppedAtAndTheLogSurvives) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Process process(launch_on_config(folder_, "train", endless_));
    ASSERT_TRUE(process.runs_until([&] { return has_logged_a_step(process); }));
    process.signal(signal);
    ASSERT_TRUE(process.wait().stopped_by(signal));
    const std::int64_t step = records().back().at("step");
    EXPECT_NO_THROW(verify_checkpoint(checkpoint(step)));
    EXPECT_TRUE(mentions(folder_.read("run/train.log"),
                         {"parameters", "stopped on request at step " + std::to_string(step)}));
  }
  EXPECT_TRUE(mentions(folder_.read("run/config.yaml"),
                       {"max_steps: 100000000", "learning_rate: 0.0", "clip_norm: 1"}));
}

TEST_F(Resuming, ASecondSignalStopsAtOnce) {
  Process process(launch_on_config(folder_, "train", endless_));
  ASSERT_TRUE(process.runs_until([&] { return has_logged_a_step(process); }));
  for (const int signal : {SIGSTOP, SIGINT, SIGTERM, SIGCONT})
    process.signal(signal);  // so that both arrive together
  EXPECT_GT(process.wait().status, 128);
}

TEST_F(Resuming, ASecondTrainingIsRefusedAndAKilledOneLeavesNoLock) {
  {
    const Process first(launch_on_config(folder_, "train", endless_));
    ASSERT_TRUE(first.runs_until([&] { return has_logged_a_step(first); }));
    EXPECT_TRUE(train().refused("run-locked"));
    std::filesystem::remove(folder_ / "run/train.log");
    EXPECT_TRUE(run_on_config(folder_, "prepare").refused("run-locked"));
    EXPECT_TRUE(first.is_running());
  }
  EXPECT_TRUE(train().succeeded());
}

TEST_F(Resuming, ChangedSettingsAreListedAndApplied) {
  ASSERT_TRUE(train({"train.learning_rate=0.001"}).succeeded());
  const Outcome resumed = train({"train.learning_rate=0.004", "train.max_steps=8"});
  ASSERT_TRUE(resumed.succeeded());
  EXPECT_TRUE(mentions(resumed.err, {"note[settings-changed]", "train.learning_rate",
                                     "was 0.001, is now 0.004", "was 4, is now 8"}));
  EXPECT_DOUBLE_EQ(records("train").back().at("learning_rate"), 0.002);
}

TEST_F(Resuming, ALimitAlreadyPassedIsSaidAndChangesNothing) {
  ASSERT_TRUE(train().succeeded());
  const std::string before = hash_file(checkpoint(4) / "state.json") + folder_.read("run/metrics.jsonl");
  const Outcome again = train({"train.max_steps=3"});
  ASSERT_TRUE(again.succeeded());
  EXPECT_TRUE(mentions(again.err, {"note[limit-reached]", "at step 4", "train.max_steps = 3"}));
  EXPECT_EQ(hash_file(checkpoint(4) / "state.json") + folder_.read("run/metrics.jsonl"), before);
}

TEST_F(Resuming, ARunFollowsItsFolderWhenThatIsMoved) {
  Process process(launch_on_config(folder_, "train", endless_));
  ASSERT_TRUE(process.runs_until([&] { return has_logged_a_step(process); }));
  std::filesystem::rename(folder_ / "run", folder_ / "moved");
  process.signal(SIGTERM);
  ASSERT_TRUE(process.wait().stopped_by(SIGTERM));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "run"));
  EXPECT_EQ(list_checkpoints({folder_ / "moved"}).size(), 1);
}

TEST_F(Resuming, NewSearchSettingsReachTheModel) {
  ASSERT_TRUE(train().succeeded());
  ASSERT_TRUE(train({"translate.beam=3"}).succeeded());
  EXPECT_EQ(describe_model(folder_ / "run/model").info.search.beam, 3);
}

TEST_F(Resuming, PatienceGoesOnCounting) {
  const Settings never_better{"train.learning_rate=0", "train.valid_every=2", "train.patience=3"};
  ASSERT_TRUE(train(with(never_better, {"train.max_steps=5"})).succeeded());
  ASSERT_TRUE(train(with(never_better, {"train.max_steps=100"})).succeeded());
  EXPECT_EQ(records().back().at("step"), 8);
}

TEST_F(Resuming, ATornRecordIsDroppedAndALostModelIsRestored) {
  ASSERT_TRUE(train().succeeded());
  const std::vector<Json> before = records();
  folder_.write("run/metrics.jsonl",
                folder_.read("run/metrics.jsonl") + R"({"kind":"train","step":5})" + "\n" + R"({"kind":"tr)");
  std::filesystem::remove_all(folder_ / "run/model");
  ASSERT_TRUE(train().succeeded());
  EXPECT_EQ(records(), before);
  EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(checkpoint(4)));
}

}  // namespace
}  // namespace verto::testing
