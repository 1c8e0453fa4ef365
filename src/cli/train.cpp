#include <atomic>
#include <csignal>

#include "cli/command.h"
#include "cli/failure.h"
#include "run/training_run.h"
#include "run/worker.h"

namespace verto {
namespace {

std::atomic<bool> stop_was_asked = false;

void ask_to_stop(int number) {
  // A closing terminal may send SIGHUP twice, and a scheduler SIGUSR1, which is not a user's impatience.
  if (!stop_was_asked.exchange(true) || number == SIGHUP || number == SIGUSR1) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void stop_cleanly_on_signals() {
  std::signal(SIGINT, ask_to_stop);
  std::signal(SIGTERM, ask_to_stop);
  std::signal(SIGUSR1, ask_to_stop);  // mpirun passes this one on, where it kills for the others
  if (std::signal(SIGHUP, ask_to_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

class TrainCommand : public ConfigCommand {
 public:
  [[nodiscard]] std::string name() const override { return "train"; }
  [[nodiscard]] std::string summary() const override { return "Check, prepare, then train or resume"; }

  int run(Reporter& console) override {
    std::signal(SIGPIPE, SIG_IGN);  // a reader of the progress lines may leave; train.log has them too
    bool is_training = false;
    const auto should_stop = [&is_training] {
      if (!std::exchange(is_training, true)) stop_cleanly_on_signals();
      return stop_was_asked.load();
    };
    if (const std::optional<GroupLaunch> launch = find_group_launch()) {
      return run_worker(*launch, config_path_, overrides(), console, should_stop,
                        [&console] { return report_failure(console); });
    }
    Team alone;
    run_training(config_path_, overrides(), console, should_stop, alone);
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> train_command() {
  return std::make_unique<TrainCommand>();
}

}  // namespace verto
