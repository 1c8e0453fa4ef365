// verto::train, of the public API.

#include "pipeline/run/training_run.h"

namespace verto {
namespace {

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

TrainResult train(const TrainRequest& request) {
  CallbackReporter reporter(request);
  training::WorkerGroup alone;
  return pipeline::run_training(
      request.config, request.settings, reporter,
      [&request] { return request.should_stop && request.should_stop(); }, alone);
}

}  // namespace verto
