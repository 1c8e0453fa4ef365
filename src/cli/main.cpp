#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <exception>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/failure.h"
#include "cli/signals.h"
#include "common/console.h"

namespace {

// Otherwise the first file to be opened would take a closed stream's place, and get the messages. Input and
// output are opened the wrong way round, so that using them still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

int run_program(int count, const char* const* arguments) {
  static verto::Console& console =
      *new verto::Console;  // never destroyed, since a signal may come at any time
  try {
    verto::cli::exit_on_signals(console);
    const auto commands = verto::cli::all_commands();
    verto::cli::Command* command = verto::cli::parse_arguments(count, arguments, commands);
    const int status = command == nullptr ? 0 : command->run(console);
    console.end_progress();
    return status;
  } catch (const std::exception&) {
    return verto::cli::report_failure(console);
  }
}

}  // namespace

int main(int count, char** arguments) {
  // A write past a file-size limit then fails like one to a full disk, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  occupy_closed_streams();
  try {
    return run_program(count, arguments);
  } catch (...) {
    return verto::cli::other_failure;  // even reporting failed
  }
}
