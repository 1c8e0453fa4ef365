#include <csignal>
#include <utility>

#include "cli/command.h"
#include "cli/failure.h"
#include "cli/signals.h"
#include "pipeline/run/distributed_run.h"
#include "pipeline/run/training_run.h"

namespace verto::cli {
namespace {

class TrainCommand : public ConfigCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"train", "Check, prepare, then train or resume", "en-de.yaml --set train.epochs=20"};
  }

  int run(Reporter& console) override {
    std::signal(SIGPIPE, SIG_IGN);  // a reader of the progress lines may leave; train.log has them too
    const auto should_stop = [is_training = false]() mutable {
      if (!std::exchange(is_training, true)) defer_signals();
      return requested_exit_status() != 0;
    };
    int status = 0;
    if (const std::optional<training::GroupLaunch> launch = training::find_group_launch()) {
      status = pipeline::run_worker(*launch, config_path_, overrides(), console, should_stop,
                                    [&console] { return report_failure(console); });
    } else if (training::WorkerGroup alone;
               !pipeline::run_training(config_path_, overrides(), console, should_stop, alone).finished) {
      status = training::stopped_on_request;
    }
    return status == training::stopped_on_request && requested_exit_status() != 0 ? requested_exit_status()
                                                                                  : status;
  }
};

}  // namespace

std::unique_ptr<Command> train_command() {
  return std::make_unique<TrainCommand>();
}

}  // namespace verto::cli
