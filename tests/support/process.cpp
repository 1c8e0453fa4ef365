#include "support/process.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "support/assertions.h"
#include "support/locations.h"

namespace verto::testing {
namespace {

::testing::AssertionResult ended_with(const Outcome& outcome, int status, const std::string& heading,
                                      std::initializer_list<std::string_view> parts) {
  if (outcome.status != status) {
    return ::testing::AssertionFailure()
           << "exit status " << outcome.status << ", expected " << status << ":\n"
           << outcome.err;
  }
  if (auto found = mentions(outcome.err, {heading}); !found) return found;
  return mentions(outcome.err, parts);
}

}  // namespace

::testing::AssertionResult Outcome::succeeded() const {
  return ended_with(*this, 0, "", {});
}

::testing::AssertionResult Outcome::stopped_by(int signal) const {
  return ended_with(*this, 128 + signal, "stopped", {});
}

::testing::AssertionResult Outcome::refused(std::string_view code,
                                            std::initializer_list<std::string_view> parts) const {
  if (auto ended = ended_with(*this, 2, "error[" + std::string(code) + "]", parts); !ended) return ended;
  return mentions(err, {"fix: "});
}

::testing::AssertionResult Outcome::warned(std::string_view code,
                                           std::initializer_list<std::string_view> parts) const {
  return ended_with(*this, 0, "warning[" + std::string(code) + "]", parts);
}

Process::Process(const Launch& launch) {
  const std::filesystem::path in = streams_.write("in", launch.input);
  const std::filesystem::path out = streams_.write("out", "");
  const std::filesystem::path err = streams_.write("err", "");
  std::vector<char*> arguments;
  arguments.reserve(launch.command.size() + 1);
  for (const std::string& word : launch.command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  id_ = ::fork();
  if (id_ < 0) throw std::runtime_error("cannot start a process");
  if (id_ > 0) return;
  ::dup2(::open(in.c_str(), O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::dup2(::open(out.c_str(), O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  ::dup2(::open(err.c_str(), O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  if (launch.folder.empty() || ::chdir(launch.folder.c_str()) == 0) {
    if (launch.before_exec) launch.before_exec();
    ::execvp(arguments[0], arguments.data());
  }
  ::_exit(127);
}

Process::~Process() {
  if (id_ <= 0) return;
  signal(SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_ > 0) ::kill(id_, number);
}

bool Process::is_running() const {
  siginfo_t ended{};
  return id_ > 0 && ::waitid(P_PID, id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

bool Process::runs_until(const std::function<bool()>& condition) const {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 2min;
  while (is_running() && std::chrono::steady_clock::now() < deadline) {
    if (condition()) return true;
    std::this_thread::sleep_for(1ms);
  }
  return false;
}

Outcome Process::wait() {
  int status = 0;
  rusage usage{};
  ::wait4(std::exchange(id_, -1), &status, 0, &usage);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = streams_.read("out"),
          .err = streams_.read("err"),
          .peak_memory = usage.ru_maxrss * 1024};
}

Launch verto_launch(const Scratch& folder, std::vector<std::string> arguments, std::string input) {
  arguments.insert(arguments.begin(), (binary_root() / "verto").string());
  return {.command = std::move(arguments), .folder = folder.path(), .input = std::move(input)};
}

Outcome run_verto(const Scratch& folder, std::vector<std::string> arguments, std::string input) {
  return Process(verto_launch(folder, std::move(arguments), std::move(input))).wait();
}

}  // namespace verto::testing
