#include "cli/signals.h"

#include <fmt/format.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "common/safe_write.h"

namespace verto::cli {
namespace {

std::atomic<bool> defers_signals = false;
std::atomic<int> received_signal = 0;
sem_t exit_request;

// A handler may do next to nothing, so a thread of its own does the exiting.
void take_signal(int number) {
  const bool is_first = received_signal.exchange(number) == 0;
  // A closing terminal may send SIGHUP twice, and a scheduler SIGUSR1, which is not a user's impatience.
  if (!defers_signals || (!is_first && number != SIGHUP && number != SIGUSR1)) ::sem_post(&exit_request);
}

// A signal that is ignored, as SIGHUP is under nohup, stays so.
void catch_unless_ignored(int number) {
  if (std::signal(number, take_signal) == SIG_IGN) std::signal(number, SIG_IGN);
}

}  // namespace

void exit_on_signals(Reporter& console) {
  ::sem_init(&exit_request, 0, 0);
  std::thread([&console] {
    while (::sem_wait(&exit_request) != 0) {
    }
    abandon_unfinished_writes();
    ::alarm(2);  // in case standard error is a pipe that nobody reads
    console.end_progress();
    console.say(fmt::format("stopped by SIG{}; unfinished files are removed, and what was saved is intact",
                            ::sigabbrev_np(received_signal)));
    ::_exit(requested_exit_status());
  }).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) catch_unless_ignored(number);
}

void defer_signals() {
  defers_signals = true;
  // A script's background job starts with SIGINT ignored. mpirun passes SIGUSR1 on, where it kills for the
  // others.
  for (const int number : {SIGINT, SIGUSR1}) std::signal(number, take_signal);
}

int requested_exit_status() {
  return received_signal == 0 ? 0 : 128 + received_signal;
}

}  // namespace verto::cli
