#include <filesystem>

#include "cli/command.h"
#include "common/safe_write.h"
#include "common/shell_word.h"
#include "common/text.h"
#include "convert/huggingface/import.h"
#include "convert/opennmt/import_config.h"
#include "model/destination.h"
#include "model/tensor_table.h"

namespace verto::cli {
namespace {

enum class ImportFormat { huggingface, opennmt_config };

// A link that leads nowhere is the user's too.
void require_new_file(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) return;
  throw Error(Diagnostic::error("output-exists", "the output would replace what is there")
                  .at(path, "exists already")
                  .fixed_by("name a new file after -o, or remove that one"));
}

class ImportCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"import", "Convert another toolkit's files for Verto",
            "--from huggingface opus-mt-en-de -o models/en-de"};
  }

  void declare(OptionSet& options) override {
    options
        .add("from", format_,
             {{"huggingface", ImportFormat::huggingface}, {"opennmt-config", ImportFormat::opennmt_config}},
             "What PATH is")
        .required();
    options
        .add("path", opennmt_.files,
             "What to convert; OpenNMT-tf's configs may be several, later ones winning")
        .positional()
        .required();
    options.add("output", output_, "Where to write, which must not exist; a config goes to stdout without it")
        .also('o');
    options.add("model_type", opennmt_.model_type, "OpenNMT-tf's --model_type, such as TransformerBig");
    options.add("auto_config", opennmt_.auto_config, "OpenNMT-tf was run with --auto_config");
  }

  int run(Reporter& console) override {
    if (format_ == ImportFormat::huggingface) {
      import_model(console);
    } else {
      import_config(console);
    }
    return 0;
  }

 private:
  void check_model_arguments() const {
    Diagnostic problem = Diagnostic::error("bad-argument", "--from huggingface takes one folder, and -o")
                             .fixed_by("run verto import --from huggingface PATH -o DIR");
    if (opennmt_.files.size() > 1)
      problem = problem.at("PATH", "is given " + format_count(std::ssize(opennmt_.files), "time"));
    if (output_.empty()) problem = problem.at("--output", "is missing");
    if (!opennmt_.model_type.empty()) problem = problem.at("--model-type", "is for OpenNMT-tf's configs");
    if (opennmt_.auto_config) problem = problem.at("--auto-config", "is for OpenNMT-tf's configs");
    if (!problem.evidence.empty()) throw Error(problem);
  }

  void import_model(Reporter& console) const {
    check_model_arguments();
    model::require_unused_folder(output_, "--output");
    Findings findings;
    const model::Model model = convert::import_huggingface(opennmt_.files.front(), findings);
    for (const Diagnostic& found : findings.all()) console.report(found);
    const model::ModelInfo& info = model.description.info;
    StagedFolder staged(output_);
    model::write_model(staged.path(), info, model.description.tokenizers, model.weights);
    model::require_unused_folder(output_, "--output");  // something may have been put there meanwhile
    staged.commit();
    console.say(printable("wrote " + output_ + ", a model of " +
                          format_count(model::TensorTable(info.architecture).parameters, "parameter") +
                          (info.tags.empty() ? "" : " and " + format_count(std::ssize(info.tags), "tag")) +
                          "; next: verto translate --model " + shell_word(output_)));
  }

  void import_config(Reporter& console) const {
    const bool prints = output_.empty() || output_ == "-";
    if (!prints) require_new_file(output_);
    Findings findings;
    const std::string yaml = convert::import_opennmt_config(opennmt_, findings);
    for (const Diagnostic& found : findings.all()) console.report(found);
    if (prints) {
      print_result(yaml);
      return;
    }
    require_new_file(output_);  // again, as counting a corpus's lines can take minutes
    write_file(output_, yaml);
    console.say("wrote " + printable(output_) + "; next: verto check " + shell_word(output_));
  }

  std::optional<ImportFormat> format_;
  convert::OpenNmtImport opennmt_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> import_command() {
  return std::make_unique<ImportCommand>();
}

}  // namespace verto::cli
