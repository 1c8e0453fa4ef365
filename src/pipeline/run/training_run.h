#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/reporter.h"
#include "training/distributed/worker_group.h"
#include "verto/train.h"

namespace verto::pipeline {

// All of `verto train`: check, prepare, then train or resume. `should_stop` is first called when there is
// something to save; until then the process may simply be killed. The caller is the group's first worker.
TrainResult run_training(const std::filesystem::path& config_path, const std::vector<std::string>& overrides,
                         Reporter& console, const std::function<bool()>& should_stop,
                         training::WorkerGroup& group);

}  // namespace verto::pipeline
