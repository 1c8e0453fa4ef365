#include <csignal>
#include <filesystem>
#include <new>

#include "base/console.h"
#include "cli/arguments.h"
#include "cli/command.h"

namespace {

constexpr int input_at_fault = 2;
constexpr int other_failure = 1;

int run_program(int count, const char* const* arguments) {
  using verto::Diagnostic;
  verto::Console console;
  try {
    const auto commands = verto::all_commands();
    verto::Command* command = verto::parse_arguments(count, arguments, commands);
    return command == nullptr ? 0 : command->run(console);
  } catch (const verto::Error& error) {
    console.say(error.what());
    return error.cause() == verto::Cause::input ? input_at_fault : other_failure;
  } catch (const std::bad_alloc&) {
    console.report(Diagnostic::error("out-of-memory", "the machine ran out of memory")
                       .fixed_by("close other programs, or use fewer tokens a batch"));
  } catch (const std::filesystem::filesystem_error& error) {
    console.report(Diagnostic::error("read-failed", "cannot use " + error.path1().string())
                       .at(error.path1().string(), error.code().message())
                       .fixed_by("check the path and its permissions"));
  } catch (const std::exception& error) {
    console.report(Diagnostic::error("internal", "Verto met a fault of its own")
                       .at("cause", error.what())
                       .fixed_by("report it, with the command that you ran"));
  }
  return other_failure;
}

}  // namespace

int main(int count, char** arguments) {
  // A write past a file-size limit then fails like one to a full disk, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run_program(count, arguments);
  } catch (...) {
    return other_failure;  // even reporting failed
  }
}
