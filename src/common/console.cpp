#include "common/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "common/text.h"

namespace verto {
namespace {

using namespace std::chrono_literals;

constexpr auto redraw_interval = 200ms;
constexpr auto plain_line_interval = 30s;
constexpr auto least_time_for_an_estimate = 1s;

bool can_draw_a_bar() {
  const char* kind = std::getenv("TERM");
  return ::isatty(STDERR_FILENO) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// A job in the background would draw over what is being typed.
bool is_in_background() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

std::size_t terminal_columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressTimes Console::Task::times() const {
  return {std::chrono::duration<double>(Clock::now() - started).count(), seconds_left};
}

Console::Console() : on_terminal_(can_draw_a_bar()) {}

Console::~Console() {
  drawer_ = {};
  if (bar_is_drawn_) show("", /*with_bar=*/false);
}

void Console::say(std::string_view lines) {
  const std::scoped_lock lock(mutex_);
  show(printable_lines(lines) + '\n', bar_is_drawn_);
  quiet_since_ = Clock::now();
}

void Console::report(const Diagnostic& diagnostic) {
  say(to_string(diagnostic));
}

void Console::progress(const Progress& progress) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  const double fraction = progress.fraction.value_or(0);
  if (tasks_.empty()) quiet_since_ = now;
  const auto [entry, is_new] = tasks_.try_emplace(progress.task);
  Task& task = entry->second;
  const bool starts_again = fraction == 0 && task.latest.fraction > 0;
  if (is_new || starts_again) task = {now, fraction};
  task.latest = progress;
  if (fraction > task.first_fraction && now - task.started >= least_time_for_an_estimate) {
    task.seconds_left =
        task.times().seconds_spent * std::max(0.0, 1 - fraction) / (fraction - task.first_fraction);
  }
  task_ = &task;

  if (on_terminal_ && !drawer_.joinable()) {
    drawer_ = std::jthread([this](const std::stop_token& stop) { keep_drawing(stop); });
  } else if (!on_terminal_ && now - quiet_since_ >= plain_line_interval) {
    show(fmt::format("{}: {}\n", progress.task, describe_progress(progress, task.times())),
         /*with_bar=*/false);
    quiet_since_ = now;
  }
}

void Console::end_progress() {
  const std::scoped_lock lock(mutex_);
  show("", /*with_bar=*/false);
  task_ = nullptr;
  tasks_.clear();
}

void Console::keep_drawing(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!waiting_.wait_for(lock, stop, redraw_interval, [&] { return stop.stop_requested(); })) {
    // A task that is over in a moment gets no bar.
    if (task_ != nullptr && Clock::now() - task_->started >= redraw_interval) show("", /*with_bar=*/true);
  }
}

// The cursor rests at the bar's start, and erasing goes to the end of the screen: a window that is narrowed
// then leaves no wrapped remains. The indent is where the terminal echoes ^C.
void Console::show(std::string_view lines, bool with_bar) {
  constexpr std::size_t margins = 3;
  const bool may_draw = on_terminal_ && !is_in_background();
  std::string text = fmt::format("{}{}", bar_is_drawn_ && may_draw ? "\r\033[J" : "", lines);
  bar_is_drawn_ = with_bar && may_draw && task_ != nullptr;
  if (bar_is_drawn_) {
    const std::size_t columns = std::max(terminal_columns(), margins) - margins;
    text += fmt::format("  {}\r", progress_line(task_->latest, task_->times(), columns));
  }
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace verto
