#pragma once

#include "pipeline/plan/train_plan.h"

namespace verto::pipeline {

// The outcome of the stages that write nothing.
struct CheckedRun {
  DataPlan data;
  TrainPlan plan;
  Findings before_data;  // what still holds once the data is prepared
};

// All of `verto check` after open_run: the checks of the config and the host, plan_data, then plan_training.
// It loads no LibTorch.
CheckedRun check_run(const RunState& run, const Host& host, Findings& findings, Reporter& reporter);

// All of `verto check`, on this machine. There is no plan if the problems leave none to show.
std::optional<PlanSummary> check_config(const std::filesystem::path& path,
                                        const std::vector<std::string>& overrides, Findings& findings,
                                        Reporter& reporter);

}  // namespace verto::pipeline
