#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "verto/diagnostic.h"

namespace verto {

// How far a long task has come.
struct Progress {
  std::string task;                // "encoding", "training"
  std::optional<double> fraction;  // unset when the end is not known
  std::string detail;              // "1,200,000 pairs"
};

// Where long work tells what it is doing. This base class stays silent.
class Reporter {
 public:
  Reporter() = default;
  Reporter(const Reporter&) = delete;
  Reporter& operator=(const Reporter&) = delete;
  virtual ~Reporter() = default;

  virtual void say(std::string_view /*lines*/) {}
  virtual void report(const Diagnostic& /*diagnostic*/) {}
  // May be called often: the reporter decides how often to show it.
  virtual void progress(const Progress& /*progress*/) {}
  virtual void end_progress() {}
};

}  // namespace verto
