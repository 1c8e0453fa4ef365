#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "common/reporter.h"

namespace verto {

struct ProgressTimes {
  double seconds_spent = 0;
  std::optional<double> seconds_left;
};

// "42%, 12 min left, step 1,100, loss 2.31", or the time spent where the end is not known.
std::string describe_progress(const Progress& progress, const ProgressTimes& times);

// The same after the task's name and a bar, within `columns`. What does not fit is left out from the end, a
// whole fact at a time.
std::string progress_line(const Progress& progress, const ProgressTimes& times, std::size_t columns);

}  // namespace verto
