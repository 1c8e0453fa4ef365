#include <fmt/format.h>

#include "cli/command.h"
#include "verto/convert.h"

namespace verto::cli {
namespace {

using ExportFormat = ExportRequest::Format;

class ExportCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"export", "Write a model in int8, or in another toolkit's format",
            "--model runs/en-de --to ctranslate2 -o en-de-ct2"};
  }

  void declare(OptionSet& options) override {
    options.add("model", model_path_, "A model folder, or a run folder").required();
    options
        .add("to", format_,
             {{"ctranslate2", ExportFormat::ctranslate2},
              {"huggingface", ExportFormat::huggingface},
              {"int8", ExportFormat::int8}},
             "The format to write")
        .required();
    options.add("output", output_path_, "The folder to write, which must be new or empty")
        .also('o')
        .required();
  }

  int run(Reporter& console) override {
    const std::string usage = export_model({model_path_, output_path_, format_});
    console.say(fmt::format("Wrote {}. {}", output_path_, usage));
    return 0;
  }

 private:
  std::string model_path_;
  ExportFormat format_ = ExportFormat::ctranslate2;
  std::string output_path_;
};

}  // namespace

std::unique_ptr<Command> export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace verto::cli
