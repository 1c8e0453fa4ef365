#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "verto/diagnostic.h"
#include "verto/progress.h"

namespace verto {

// Later releases add fields at the end of these structs, so set and read them by name.

struct TrainRequest {
  std::filesystem::path config;
  std::vector<std::string> settings;  // each "section.key=value", as for --set
  DiagnosticSink on_diagnostic;
  std::function<void(std::string_view)> on_message;  // the plan and the lines of the log
  std::function<bool()> should_stop;                 // asked between steps; true saves and returns
  ProgressSink on_progress;
};

struct TrainResult {
  bool finished = false;  // false if should_stop ended it; the same request then resumes
  std::int64_t steps = 0;
  std::filesystem::path model;  // the best model's folder; empty if none has been validated yet
};

// What `verto train` does: check, prepare, then train or resume. Failures throw Error.
TrainResult train(const TrainRequest& request);

struct CheckRequest {
  std::filesystem::path config;
  std::vector<std::string> settings;
  DiagnosticSink on_diagnostic;
  ProgressSink on_progress;
};

// What training would do.
struct Plan {
  std::string text;  // as `verto check` prints it
  std::string json;  // the field "plan" of `verto check --json`
};

// What `verto check` does. It writes nothing. If training would be refused, it throws Error with every
// problem.
Plan check(const CheckRequest& request);

}  // namespace verto
