#include <sys/stat.h>

#include <csignal>
#include <fstream>

#include "support/locations.h"
#include "support/toy_models.h"
#include "system/checking.h"
#include "system/train_fixture.h"

namespace verto::testing {
namespace {

class OnAHost : public TrainFixture {
 protected:
  Outcome run_on_odd_host(const std::string& variable, const std::string& command,
                          const Settings& settings = {}) {
    Launch launch = launch_on_config(folder_, command, settings);
    launch.command.insert(launch.command.begin(),
                          {"env", "LD_PRELOAD=" + (binary_root() / "libodd_host.so").string(), variable});
    return Process(launch).wait();
  }

  [[nodiscard]] bool has_partial_file() const {
    return std::ranges::any_of(std::filesystem::directory_iterator(folder_.path()), [](const auto& entry) {
      return entry.path().filename().string().starts_with(".verto-partial");
    });
  }
};

TEST_F(OnAHost, AStoppedTrainingSavesSaysSoAndFails) {
  for (const int number : {SIGTERM, SIGINT}) {
    Process training(launch_on_config(folder_, "train", {"train.max_steps=100000", "train.log_every=1"}));
    ASSERT_TRUE(training.runs_until(
        [&] { return training.err_so_far().find("target tokens/s") != std::string::npos; }));
    training.signal(number);
    const Outcome outcome = training.wait();
    EXPECT_EQ(outcome.status, 128 + number);
    EXPECT_TRUE(
        mentions(outcome.err, {"stopped on request at step " + records("train").back()["step"].dump()}));
    EXPECT_TRUE(is_folder(checkpoint(records("train").back()["step"])));
  }
}

TEST_F(OnAHost, ASignalWhilePreparingIsAnswered) {
  write_tiny_run(folder_, 100'000);
  Process training(launch_on_config(folder_, "train"));
  ASSERT_TRUE(training.runs_until(
      [&] { return training.err_so_far().find("training a tokenizer") != std::string::npos; }));
  training.signal(SIGTERM);
  const Outcome outcome = training.wait();
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_TRUE(mentions(outcome.err, {"stopped by SIGTERM"}));
}

TEST_F(OnAHost, AStoppedTranslationRemovesItsPartialFile) {
  write_random_model(folder_ / "model");
  ASSERT_EQ(::mkfifo((folder_ / "in").c_str(), 0600), 0);
  const std::fstream held_open(folder_ / "in");
  Process translation(verto_launch(folder_, {"translate", "--model", "model", "-i", "in", "-o", "out"}));
  ASSERT_TRUE(translation.runs_until([&] { return has_partial_file(); }));
  translation.signal(SIGTERM);
  EXPECT_EQ(translation.wait().status, 128 + SIGTERM);
  EXPECT_FALSE(has_partial_file());
  EXPECT_FALSE(is_file(folder_ / "out"));
}

TEST_F(OnAHost, AShardThatIsCutShortDuringTrainingIsReported) {
  write_tiny_run(folder_, 2000);
  Process training(launch_on_config(folder_, "train", {"train.max_steps=100000", "train.log_every=1"}));
  ASSERT_TRUE(training.runs_until(
      [&] { return training.err_so_far().find("target tokens/s") != std::string::npos; }));
  std::filesystem::resize_file(folder_ / "run/shards/00000.shard", 100);
  EXPECT_TRUE(training.wait().refused("damaged-file", {"00000.shard", "verto prepare"}));
  EXPECT_FALSE(checkpoint_names().empty());
}

TEST_F(OnAHost, TheLimitsOfANestedControlGroupOfVersionOneHold) {
  const std::string groups = "host/sys/fs/cgroup/";
  folder_.write("host/proc/self/cgroup", "5:memory:/outer/job/step\n3:cpu,cpuacct:/outer/job/step\n");
  // As in a container, which sees the tree from its own group on.
  folder_.write(groups + "memory/job/memory.limit_in_bytes", "1500000000\n");
  folder_.write(groups + "memory/job/step/memory.limit_in_bytes", "9223372036854771712\n");
  folder_.write(groups + "cpu/job/step/cpu.cfs_quota_us", "100000\n");
  folder_.write(groups + "cpu/job/step/cpu.cfs_period_us", "100000\n");
  const Outcome outcome =
      run_on_odd_host("ODD_HOST_ROOT=" + (folder_ / "host").string(), "train", {"train.threads=auto"});
  EXPECT_TRUE(mentions(outcome.err, {", of 1.5 GB", "with 1 thread"}));
}

TEST_F(OnAHost, AFileSystemWithoutLocksGetsAWarning) {
  EXPECT_TRUE(run_on_odd_host("ODD_HOST_NO_LOCKS=1", "train").warned("run-not-locked", {"train.log"}));
  EXPECT_TRUE(is_folder(folder_ / "run/model"));
}

TEST_F(OnAHost, AnEscapeCharacterInAPathStaysText) {
  for (const char* command : {"prepare", "train", "train"}) {
    const Outcome outcome = run_on_config(folder_, command, {"run_dir=a\x1b[2Jb"});
    EXPECT_TRUE(mentions(outcome.out + outcome.err, {"a\\x1b[2Jb"}));
    EXPECT_EQ((outcome.out + outcome.err + folder_.read("a\x1b[2Jb/train.log")).find('\x1b'),
              std::string::npos);
  }
}

}  // namespace

}  // namespace verto::testing
