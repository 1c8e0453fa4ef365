#pragma once

#include <string>
#include <vector>

#include "support/process.h"
#include "support/scratch.h"

namespace verto::testing {

// Writes train.en, train.de, valid.en and valid.de from toy_corpus, and run.yaml: a model of one layer a
// side and width 16 that trains for 4 steps into the folder "run".
void write_tiny_run(Scratch& folder, int pairs = 200);

// `verto COMMAND run.yaml`, with --set before each of the settings.
Launch launch_on_config(const Scratch& folder, const std::string& command,
                        const std::vector<std::string>& settings = {});
Outcome run_on_config(const Scratch& folder, const std::string& command,
                      const std::vector<std::string>& settings = {});

}  // namespace verto::testing
