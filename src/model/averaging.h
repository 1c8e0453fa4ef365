#pragma once

#include <filesystem>
#include <span>

#include "common/findings.h"
#include "model/model_folder.h"

namespace verto::model {

// The mean of one or more models, given as for `--model`, with the description of the one that was trained
// longest. Refuses with every cause by which they differ, before any weights are read. Models that share no
// history are added to `findings`.
Model average_models(std::span<const std::filesystem::path> paths, Findings& findings);

}  // namespace verto::model
