#include <csignal>
#include <exception>

#include "base/console.h"
#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/failure.h"

namespace {

int run_program(int count, const char* const* arguments) {
  verto::Console console;
  try {
    const auto commands = verto::all_commands();
    verto::Command* command = verto::parse_arguments(count, arguments, commands);
    return command == nullptr ? 0 : command->run(console);
  } catch (const std::exception&) {
    return verto::report_failure(console);
  }
}

}  // namespace

int main(int count, char** arguments) {
  // A write past a file-size limit then fails like one to a full disk, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run_program(count, arguments);
  } catch (...) {
    return verto::other_failure;  // even reporting failed
  }
}
