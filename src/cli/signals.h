#pragma once

#include "common/reporter.h"

namespace verto::cli {

// From now on SIGINT, SIGTERM and SIGHUP end the process at once. It removes its unfinished files, says so on
// `console`, and exits with 128 plus the signal's number.
void exit_on_signals(Reporter& console);

// From now on the first such signal, or SIGUSR1, only asks the work to stop.
void defer_signals();

// 128 plus the number of the signal that asked, or 0 if none has.
int requested_exit_status();

}  // namespace verto::cli
