#pragma once

#include <string_view>

#include "verto/diagnostic.h"
#include "verto/progress.h"

namespace verto {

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
