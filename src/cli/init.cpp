#include "cli/command.h"
#include "pipeline/plan/starting_config.h"

namespace verto::cli {
namespace {

class InitCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"init", "Print a commented config fitted to a corpus and this machine",
            "--source train.en --target train.de --max-minutes 30 > en-de.yaml"};
  }

  void declare(OptionSet& options) override { request_.declare(options); }

  int run(Reporter& console) override {
    require_guessing_codes(request_.allow, "--allow");
    Findings findings(request_.allow);
    const std::optional<std::string> config =
        pipeline::starting_config(request_, pipeline::Host::this_machine(), findings, console);
    console.end_progress();
    for (const Diagnostic& diagnostic : findings.all()) console.report(pipeline::with_init_flags(diagnostic));
    if (config) print_result(*config);
    return config ? 0 : 2;
  }

 private:
  pipeline::InitRequest request_;
};

}  // namespace

std::unique_ptr<Command> init_command() {
  return std::make_unique<InitCommand>();
}

}  // namespace verto::cli
