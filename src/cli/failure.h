#pragma once

#include "common/reporter.h"

namespace verto::cli {

inline constexpr int input_at_fault = 2;
inline constexpr int other_failure = 1;

// Reports the exception that is being handled, and returns the exit status for it.
int report_failure(Reporter& console);

}  // namespace verto::cli
