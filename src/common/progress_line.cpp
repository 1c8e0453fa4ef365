#include "common/progress_line.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <indicators/progress_bar.hpp>
#include <sstream>
#include <vector>

#include "common/text.h"

namespace verto {
namespace {

// Rounded down, and never 100 while work goes on.
std::size_t percent_done(double fraction) {
  return fraction > 0 ? static_cast<std::size_t>(std::min(fraction * 100, 99.0)) : 0;
}

std::string draw_bar(double fraction, std::size_t width) {
  namespace option = indicators::option;
  std::ostringstream drawn;
  indicators::ProgressBar bar(option::BarWidth{width}, option::Stream{drawn});
  bar.set_progress(percent_done(fraction));
  return drawn.str().substr(drawn.str().find('['), width + 2);  // without the library's own redrawing
}

}  // namespace

std::string describe_progress(const Progress& progress, const ProgressTimes& times) {
  std::vector<std::string> facts;
  facts.push_back(progress.fraction ? fmt::format("{}%", percent_done(*progress.fraction))
                                    : format_duration(times.seconds_spent) + " so far");
  if (times.seconds_left) facts.push_back(format_duration(std::max(*times.seconds_left, 1.0)) + " left");
  if (!progress.detail.empty()) facts.push_back(progress.detail);
  return fmt::to_string(fmt::join(facts, ", "));
}

std::string progress_line(const Progress& progress, const ProgressTimes& times, std::size_t columns) {
  constexpr std::size_t narrowest_bar = 5;
  constexpr std::size_t room_for_time = std::string_view(" [] 99%, 10.0 days left").size();
  // The bar's width does not depend on the facts, so it stays put as they change.
  const std::size_t spare = columns - std::min(columns, progress.task.size() + room_for_time);
  const std::size_t width = std::min({spare, std::max(columns / 5, narrowest_bar), std::size_t{40}});
  const std::string bar =
      progress.fraction && width >= narrowest_bar ? " " + draw_bar(*progress.fraction, width) : ":";
  std::string line = fmt::format("{}{} {}", progress.task, bar, describe_progress(progress, times));
  if (line.size() > columns) line.resize(std::min(line.rfind(", ", columns), columns));
  return line;
}

}  // namespace verto
