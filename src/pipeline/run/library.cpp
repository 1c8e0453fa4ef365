// What verto/train.h declares.

#include <nlohmann/json.hpp>

#include "common/callbacks.h"
#include "common/document.h"
#include "pipeline/plan/check_run.h"
#include "pipeline/run/training_run.h"

namespace verto {

TrainResult train(const TrainRequest& request) {
  CallbackReporter reporter(request.on_diagnostic, request.on_progress, request.on_message);
  training::WorkerGroup alone;
  return pipeline::run_training(
      request.config, request.settings, reporter,
      [&request] { return request.should_stop && request.should_stop(); }, alone);
}

Plan check(const CheckRequest& request) {
  CallbackReporter reporter(request.on_diagnostic, request.on_progress);
  Findings findings;
  const std::optional<pipeline::PlanSummary> plan =
      pipeline::check_config(request.config, request.settings, findings, reporter);
  findings.throw_if_errors();
  for (const Diagnostic& diagnostic : findings.all()) reporter.report(diagnostic);
  return plan ? Plan{to_string(*plan), dump_json(pipeline::plan_to_json(*plan))} : Plan{"", "null"};
}

}  // namespace verto
