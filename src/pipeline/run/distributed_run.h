#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/reporter.h"
#include "training/distributed/launch.h"

namespace verto::pipeline {

// `verto train` as one of several processes. Returns the exit status, unless a failure aborts them all.
// `report_failure` is called while an exception is handled, and gives the exit status for it.
int run_worker(const training::GroupLaunch& launch, const std::filesystem::path& config_path,
               const std::vector<std::string>& overrides, Reporter& console,
               const std::function<bool()>& should_stop, const std::function<int()>& report_failure);

}  // namespace verto::pipeline
