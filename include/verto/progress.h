#pragma once

#include <functional>
#include <optional>
#include <string>

namespace verto {

// How far a long task has come.
struct Progress {
  std::string task;                // "encoding", "training"
  std::optional<double> fraction;  // unset when the end is not known
  std::string detail;              // "1,200,000 pairs"
};

// Is called often, and on the thread that asked for the work. An exception from it ends that work and comes
// out of the call, leaving no unfinished file.
using ProgressSink = std::function<void(const Progress&)>;

}  // namespace verto
