#include <filesystem>

#include "cli/command.h"
#include "common/safe_write.h"
#include "common/shell_word.h"
#include "common/text.h"
#include "convert/opennmt/import_config.h"
#include "verto/convert.h"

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
            "--from huggingface t5-small -o models/t5-small"};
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
    options.add("adapter", adapter_, "The folder of a PEFT LoRA adapter to merge into the model");
    options
        .add("keep_pieces_of", model_.keep_pieces_of,
             "Cut the vocabulary down to what these text files use, in both languages")
        .takes_several_words = true;
    options.add("add_language", model_.add_languages,
                "NEW=RELATED, such as ty=mi: a language to fine-tune on, and the one that it starts from");
    options.add("model_type", opennmt_.model_type, "OpenNMT-tf's --model_type, such as TransformerBig");
    options.add("auto_config", opennmt_.auto_config, "OpenNMT-tf was run with --auto_config");
  }

  int run(Reporter& console) override {
    if (format_ == ImportFormat::huggingface) {
      import_weights(console);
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

  void import_weights(Reporter& console) {
    check_model_arguments();
    model_.path = opennmt_.files.front();
    model_.output = output_;
    model_.adapter = adapter_;
    model_.on_diagnostic = [&](const Diagnostic& found) { console.report(found); };
    model_.on_progress = [&](const Progress& progress) { console.progress(progress); };
    console.say(import_model(model_));
  }

  void import_config(Reporter& console) const {
    if (!adapter_.empty() || !model_.keep_pieces_of.empty() || !model_.add_languages.empty())
      throw Error(Diagnostic::error("bad-argument", "a config has no adapter and no vocabulary to change")
                      .fixed_by("leave those flags out, or use --from huggingface"));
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
  ImportRequest model_;
  std::string adapter_;
  std::string output_;
};

}  // namespace

std::unique_ptr<Command> import_command() {
  return std::make_unique<ImportCommand>();
}

}  // namespace verto::cli
