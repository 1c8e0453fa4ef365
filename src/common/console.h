#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "common/progress_line.h"
#include "common/reporter.h"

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
    Clock::time_point started;
    double first_fraction = 0;  // a resumed task does not start from zero
    Progress latest;
    std::optional<double> seconds_left;

    [[nodiscard]] ProgressTimes times() const;
  };

  void keep_drawing(const std::stop_token& stop);
  // Replaces the bar with `lines`, and draws it again below them if there is a task.
  void show(std::string_view lines, bool with_bar);

  bool on_terminal_;
  bool bar_is_drawn_ = false;
  // By name, until end_progress: a task that another interrupts, as validation does training, keeps its pace.
  std::map<std::string, Task> tasks_;
  const Task* task_ = nullptr;  // the one that last made progress
  Clock::time_point quiet_since_;
  std::mutex mutex_;
  std::condition_variable_any waiting_;
  std::jthread drawer_;  // so that the bar follows the clock and the window however long a step takes
};

}  // namespace verto
