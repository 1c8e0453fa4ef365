#pragma once

#include <chrono>
#include <memory>
#include <mutex>

#include "base/reporter.h"

namespace verto {

// Reports on standard error: progress as a bar with the time remaining on a terminal, and otherwise as a
// plain line now and then.
class Console : public Reporter {
 public:
  Console();
  ~Console() override;

  void say(std::string_view lines) override;
  void report(const Diagnostic& diagnostic) override;
  void progress(const Progress& progress) override;
  void end_progress() override;

 private:
  using Clock = std::chrono::steady_clock;

  struct Task {
    std::string name;
    Clock::time_point started;
    double first_fraction = 0;  // a resumed task does not start from zero
    Clock::time_point last_shown;
  };

  void erase_bar();

  bool on_terminal_;
  bool bar_is_drawn_ = false;
  std::optional<Task> task_;
  std::mutex mutex_;
};

}  // namespace verto
