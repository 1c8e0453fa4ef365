#include "convert/ctranslate2/export.h"

#include <fmt/format.h>

#include "cli/command.h"
#include "common/safe_write.h"
#include "convert/huggingface/export.h"
#include "model/destination.h"

namespace verto::cli {
namespace {

enum class ExportFormat { ctranslate2, huggingface };

// Fills `folder`, and returns how to use it once it is named `destination`.
std::string export_as(ExportFormat format, model::Model model, const std::filesystem::path& folder,
                      const std::filesystem::path& destination) {
  switch (format) {
    case ExportFormat::ctranslate2:
      convert::export_ctranslate2(folder, model);
      return convert::ctranslate2_usage(destination, model.description);
    case ExportFormat::huggingface:
      return convert::export_huggingface(folder, std::move(model), destination);
  }
  return {};
}

class ExportCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"export", "Write a model in another toolkit's format",
            "--model runs/en-de --to ctranslate2 -o en-de-ct2"};
  }

  void declare(OptionSet& options) override {
    options.add("model", model_path_, "A model folder, or a run folder").required();
    options
        .add("to", format_,
             {{"ctranslate2", ExportFormat::ctranslate2}, {"huggingface", ExportFormat::huggingface}},
             "The format to write")
        .required();
    options.add("output", output_path_, "The folder to write, which must be new or empty")
        .also('o')
        .required();
  }

  int run(Reporter& console) override {
    model::require_unused_folder(output_path_, "--output");
    model::Model model = model::load_model(model::find_model_folder(model_path_));
    StagedFolder staged(output_path_);
    const std::string usage = export_as(format_, std::move(model), staged.path(), output_path_);
    model::require_unused_folder(output_path_, "--output");  // something may have been put there meanwhile
    staged.commit();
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
