#include <fmt/format.h>

#include "cli/command.h"
#include "common/safe_write.h"
#include "common/text.h"
#include "model/averaging.h"
#include "model/destination.h"

namespace verto::cli {
namespace {

class AverageCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"average", "Average the weights of checkpoints or models",
            "runs/en-de/checkpoints/step-* -o averaged"};
  }

  void declare(OptionSet& options) override {
    options.add("checkpoint", inputs_, "Checkpoint or model folders; a run folder stands for its best model")
        .positional()
        .required();
    options.add("output", output_, "A new folder for the averaged model").also('o').required();
    options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
  }

  int run(Reporter& console) override {
    model::require_unused_folder(output_, "--output");
    require_guessing_codes(allowed_, "--allow");
    Findings findings(allowed_);
    const model::Model mean =
        model::average_models(std::vector<std::filesystem::path>(inputs_.begin(), inputs_.end()), findings);
    findings.throw_if_errors();
    if (inputs_.size() == 1) {
      console.report(Diagnostic::note("nothing-to-average", "one model was given, so the result is a copy")
                         .at("CHECKPOINT", "means " + mean.description.folder.string())
                         .fixed_by("for all the checkpoints of a run, give RUN_DIR/checkpoints/step-*"));
    }
    StagedFolder staged(output_);
    model::write_model(staged.path(), mean.description.info, mean.description.tokenizers, mean.weights);
    staged.commit();
    console.say(
        fmt::format("{} is the mean of {}", printable(output_), format_count(std::ssize(inputs_), "model")));
    return 0;
  }

 private:
  std::vector<std::string> inputs_;
  std::string output_;
  std::vector<std::string> allowed_;
};

}  // namespace

std::unique_ptr<Command> average_command() {
  return std::make_unique<AverageCommand>();
}

}  // namespace verto::cli
