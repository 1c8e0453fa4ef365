#include <csignal>
#include <thread>

#include "common/machine.h"
#include "common/random.h"
#include "system/methods_fixture.h"

namespace verto::testing {
namespace {

using AllMethods = MethodFixture;

TEST_F(AllMethods, AnySequenceOfKillsEndsWithTheSameBytesAndRecords) {
  const Settings settings =
      with(every_method(), {"train.max_steps=40", "train.log_every=2", "train.save_every=3",
                            "train.valid_every=13", "train.keep_checkpoints=1"});
  ASSERT_TRUE(train(with(settings, {"run_dir=straight"})).succeeded());
  Random random(1);
  for (int kill = 0; kill < 4; ++kill) {
    Process process(launch_on_config(folder_, "train", settings));
    if (!process.runs_until([&] { return process.err_so_far().find("  loss ") != std::string::npos; })) break;
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(50000)));
    process.signal(SIGKILL);
    process.wait();
  }
  ASSERT_TRUE(train(settings).succeeded());
  expect_same_tensors("straight", 40);
  EXPECT_EQ(weights_hash(folder_ / "run/model"), weights_hash(folder_ / "straight/model"));
  EXPECT_EQ(records(), records("", "straight"));
}

TEST_F(AllMethods, ResumeExactlyInBfloat16) {
  if (!processor_has_bfloat16()) GTEST_SKIP() << "needs a processor with bfloat16";
  expect_exact_resume(with(every_method(), {"train.precision=bfloat16"}));
}

TEST_F(AllMethods, CanBeTurnedOnAndOffAtAResume) {
  ASSERT_TRUE(train({"data.train.tag=de"}).succeeded());
  const Outcome with_them = train(with(every_method(), {"train.max_steps=6"}));
  ASSERT_TRUE(with_them.succeeded());
  EXPECT_TRUE(mentions(with_them.err, {"note[settings-changed]", "train.average_decay", "train.consistency",
                                       "train.both_directions", "train.subword_sampling"}));
  EXPECT_TRUE(train({"data.train.tag=de", "train.max_steps=8"}).succeeded());
}

}  // namespace
}  // namespace verto::testing
