#pragma once

#include <memory>
#include <vector>

#include "cli/command.h"

namespace verto::cli {

// Sets the options of the command that the arguments name, and returns it. Returns null after answering
// `--help` or `--version`. Throws Error for arguments that make no sense.
Command* parse_arguments(int count, const char* const* arguments,
                         const std::vector<std::unique_ptr<Command>>& commands);

}  // namespace verto::cli
