#include "pipeline/run/training_run.h"

#include <fmt/format.h>
#include <malloc.h>

#include "pipeline/config/config.h"
#include "pipeline/plan/train_plan.h"
#include "pipeline/prepare/prepare.h"
#include "pipeline/run/run_reporter.h"
#include "pipeline/run/session.h"
#include "verto/version.h"

namespace verto {
namespace {

TrainPlan sound_plan(const Config& config, const Host& host, Findings findings, RunReporter& reporter) {
  TrainPlan train_plan = review_run(config, findings, reporter, host);
  findings.throw_if_errors();
  // Warnings about the run's length wait for exact figures.
  if (train_plan.data.state == ShardState::current) reporter.settle(findings);
  return train_plan;
}

class CallbackReporter : public Reporter {
 public:
  explicit CallbackReporter(const TrainRequest& request) : request_(request) {}

  void say(std::string_view lines) override {
    if (request_.on_message) request_.on_message(lines);
  }
  void report(const Diagnostic& diagnostic) override {
    if (request_.on_diagnostic) request_.on_diagnostic(diagnostic);
  }

 private:
  const TrainRequest& request_;
};

}  // namespace

TrainResult run_training(const std::filesystem::path& config_path, const std::vector<std::string>& overrides,
                         Reporter& console, const std::function<bool()>& should_stop, WorkerGroup& group) {
  Findings loading;
  const Config config = load_config(config_path, overrides, loading);
  Findings findings(config.allow);
  findings.add(loading.all());
  const RunFolder run = config.run_folder();
  RunReporter reporter(console, config.allow);
  reporter.log_only(fmt::format("verto {} train {}", version(), config_path.string()));

  // A run that exists is locked before it is read. A new one gets no folder until it has passed the checks.
  std::optional<RunLock> lock;
  const auto take_run = [&] {
    lock.emplace(run, reporter);
    reporter.open_log(run.log());
  };
  if (!config.run_dir.empty() && is_file(run.log())) take_run();
  try {
    TrainPlan train_plan = sound_plan(config, group.host, findings, reporter);
    // A GPU that was asked for and cannot be used is refused before hours of preparation.
    if (config.train.device == Device::cuda) choose_training_device(config);
    if (!lock) take_run();
    const PreparedData data = prepare_data(config, train_plan.data, reporter);
    if (train_plan.data.state != ShardState::current) {
      train_plan = sound_plan(config, group.host, findings, reporter);
      ::malloc_trim(0);  // the tokenizer's training leaves much freed memory behind
    }
    reporter.say(to_string(*train_plan.summary));
    return train_prepared(train_plan, data, reporter, should_stop, group);
  } catch (const std::exception& failure) {
    reporter.log_only(failure.what());
    throw;
  }
}

TrainResult train(const TrainRequest& request) {
  CallbackReporter reporter(request);
  WorkerGroup alone;
  return run_training(
      request.config, request.settings, reporter,
      [&request] { return request.should_stop && request.should_stop(); }, alone);
}

}  // namespace verto
