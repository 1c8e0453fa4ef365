#include "base/console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <indicators/progress_bar.hpp>
#include <indicators/terminal_size.hpp>
#include <iostream>
#include <sstream>

#include "base/text.h"

namespace verto {
namespace {

using namespace std::chrono_literals;

constexpr auto redraw_interval = 200ms;
constexpr auto plain_line_interval = 30s;

// One line that fits the terminal, so that a carriage return can redraw it.
std::string draw_bar(const Progress& progress, const std::string& status) {
  const std::size_t columns = indicators::terminal_width() == 0 ? 80 : indicators::terminal_width();
  std::string line = fmt::format("{} {}", progress.task, status);
  if (progress.fraction) {
    namespace option = indicators::option;
    std::ostringstream drawn;
    indicators::ProgressBar bar(option::BarWidth{std::clamp<std::size_t>(columns / 5, 5, 40)},
                                option::PrefixText{progress.task + " "}, option::PostfixText{status},
                                option::Stream{drawn});
    bar.set_progress(static_cast<std::size_t>(std::clamp(*progress.fraction * 100, 0.0, 99.0)));
    line = drawn.str();
    std::erase_if(line, [](char letter) { return letter == '\r' || letter == '\n'; });
  }
  return line.substr(0, columns - 1);
}

}  // namespace

Console::Console() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

Console::~Console() {
  erase_bar();
}

void Console::say(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  std::cerr << fmt::format("{}\n", lines);
  if (task_ && !on_terminal_) task_->last_shown = Clock::now();
}

void Console::report(const Diagnostic& diagnostic) {
  say(to_string(diagnostic));
}

void Console::progress(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (!task_ || task_->name != progress.task)
    task_ = {progress.task, now, progress.fraction.value_or(0), now};
  if (now - task_->last_shown < (on_terminal_ ? redraw_interval : plain_line_interval)) return;
  task_->last_shown = now;

  std::string status = progress.detail;
  if (progress.fraction && *progress.fraction > task_->first_fraction) {
    const double elapsed = std::chrono::duration<double>(now - task_->started).count();
    const double left =
        elapsed * std::max(0.0, 1 - *progress.fraction) / (*progress.fraction - task_->first_fraction);
    status = fmt::format("{:.0f}%, {} left, {}", *progress.fraction * 100, format_duration(left), status);
  }
  if (on_terminal_) {
    std::cerr << fmt::format("\r{}\033[K", draw_bar(progress, status));
    bar_is_drawn_ = true;
  } else {
    std::cerr << fmt::format("{}: {}\n", progress.task, status);
  }
}

void Console::end_progress() {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  task_.reset();
}

void Console::erase_bar() {
  if (bar_is_drawn_) std::cerr << "\r\033[K";
  bar_is_drawn_ = false;
}

}  // namespace verto
