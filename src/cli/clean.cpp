#include <fmt/format.h>
#include "cli/command.h"
#include "common/text.h"
#include "pipeline/clean/cleaning.h"
#include "pipeline/plan/corpus_checks.h"

namespace verto::cli {
namespace {

class CleanCommand : public ConfigCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"clean", "Write the training pairs that are worth keeping, and list the others",
            "en-de.yaml -o cleaned"};
  }

  void declare(OptionSet& options) override {
    ConfigCommand::declare(options);
    options.add("output", output_path_, "A new or empty folder").also('o').required();
    options.add("model", model_path_, "A model from source to target, whose scores then count too");
  }

  int run(Reporter& console) override {
    Findings findings;
    const pipeline::Config config = pipeline::load_config(config_path_, overrides(), findings);
    pipeline::check_corpus_keys(config, findings);
    findings.throw_if_errors();
    for (const Diagnostic& found : findings.all()) console.report(found);

    const std::filesystem::path folder = output_path_;
    std::string text;
    for (const pipeline::CleaningAccount& account :
         pipeline::clean_corpora(config, folder, model_path_, console)) {
      text += fmt::format("kept {0} of {1} ({2}) in {3}.source and {3}.target\n", format_count(account.kept),
                          format_count(account.read, "pair"),
                          format_share(static_cast<double>(account.kept) / static_cast<double>(account.read)),
                          (folder / account.output).string());
      for (const auto& [reason, pairs] : account.dropped)
        text += fmt::format("  {:<19}{:>9}\n", reason, format_count(pairs));
    }
    print_result(printable_lines(text + fmt::format("see {} and {}\n", (folder / "report.html").string(),
                                                    (folder / "dropped.tsv").string())));
    return 0;
  }

 private:
  std::string output_path_;
  std::string model_path_;
};

}  // namespace

std::unique_ptr<Command> clean_command() {
  return std::make_unique<CleanCommand>();
}

}  // namespace verto::cli
