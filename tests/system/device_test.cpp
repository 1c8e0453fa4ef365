#include <gtest/gtest.h>

#include "common/machine.h"
#include "pipeline/plan/gpu_memory.h"
#include "support/assertions.h"
#include "support/runs.h"

namespace verto::testing {
namespace {

TEST(Devices, TrainingInBfloat16OnACpuWithoutItIsRefusedBeforeAnyWork) {
  if (processor_has_bfloat16()) GTEST_SKIP() << "needs a processor without bfloat16";
  Scratch folder;
  write_tiny_run(folder);
  for (const char* command : {"check", "train"}) {
    EXPECT_TRUE(run_on_config(folder, command, {"train.precision=bfloat16"})
                    .refused("precision-unavailable", {"is cpu", "auto or float32"}));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "run"));
}

TEST(OnGpuRun, MovesBetweenDevicesAtItsCheckpoints) {
  if (usable_gpu_memory() == 0) GTEST_SKIP() << "needs a GPU";
  Scratch folder;
  write_tiny_run(folder);
  EXPECT_TRUE(run_on_config(folder, "train").succeeded());
  const Outcome on_gpu = run_on_config(folder, "train", {"train.device=cuda", "train.max_steps=8"});
  EXPECT_TRUE(on_gpu.succeeded());
  EXPECT_TRUE(mentions(on_gpu.err, {"resuming from", "step-00000004", "the GPU", "finished at step 8"}));
  const Outcome on_cpu = run_on_config(folder, "train", {"train.max_steps=12"});
  EXPECT_TRUE(on_cpu.succeeded());
  EXPECT_TRUE(mentions(on_cpu.err, {"resuming from", "step-00000008", "the CPU", "finished at step 12"}));
  EXPECT_TRUE(run_verto(folder, {"translate", "--model", "run", "--device", "cuda"}, "dog\n").succeeded());
}

}  // namespace
}  // namespace verto::testing
