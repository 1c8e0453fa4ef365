#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "common/document.h"
#include "pipeline/plan/check_run.h"

namespace verto::cli {
namespace {

class CheckCommand : public ConfigCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"check", "Report every problem of a config, then its plan; writes nothing", "en-de.yaml"};
  }

  void declare(OptionSet& options) override {
    ConfigCommand::declare(options);
    options.add("json", as_json_, "Print the diagnostics and the plan as JSON");
  }

  int run(Reporter& console) override {
    Findings findings;
    const std::optional<pipeline::PlanSummary> plan =
        pipeline::check_config(config_path_, overrides(), findings, console);
    console.end_progress();
    for (const Diagnostic& diagnostic : findings.all()) console.report(diagnostic);
    if (as_json_) {
      Json diagnostics = Json::array();
      for (const Diagnostic& diagnostic : findings.all())
        diagnostics.push_back(diagnostic_to_json(diagnostic));
      const Json report{{"diagnostics", diagnostics},
                        {"plan", plan ? pipeline::plan_to_json(*plan) : Json()}};
      print_result(dump_json(report, 2) + '\n');
    } else if (plan) {
      print_result(to_string(*plan) + '\n');
    }
    return findings.has_errors() ? 2 : 0;
  }

 private:
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace verto::cli
