#include <nlohmann/json.hpp>

#include "base/document.h"
#include "cli/line_output.h"
#include "cli/model_command.h"
#include "translate/jobs.h"
#include "translate/option_ranges.h"

namespace verto {
namespace {

std::string translation_record(const Translation& translation) {
  return dump_json({{"text", translation.text},
                    {"score", translation.score},
                    {"parts", translation.parts},
                    {"reached_limit", translation.reached_limit},
                    {"piece_count", translation.piece_count}});
}

class TranslateCommand : public ModelCommand {
 public:
  [[nodiscard]] std::string name() const override { return "translate"; }
  [[nodiscard]] std::string summary() const override {
    return "Translate text, one line out for each line in";
  }

  void declare(OptionSet& options) override {
    options.add("input", input_path_, "The file to translate; - is standard input").also('i');
    ModelCommand::declare(options);
    options.add("beam", options_.beam, beam_range,
                "Hypotheses kept for each sentence; 1 is greedy search, and auto is the model's own");
    options.add("length_penalty", options_.length_penalty, length_penalty_range,
                "A score is the log-probability over the length to this power; auto is the model's own");
    options.add(
        "split", options_.split,
        {{"auto", Split::automatic}, {"never", Split::never}, {"always", Split::always}},
        "When to translate a line sentence by sentence; auto is when it is longer than any in training");
  }

  int run(Reporter& console) override {
    LineWindows input({input_path_}, encoding_, batch_tokens_);
    LineOutput output(output_path_, with_model_files({input_path_}, model_path_));
    if (options_.split == Split::never) look_ahead({input_path_});
    const LoadedModel model = load(console);

    options_.batch_tokens = batch_tokens_;
    options_.allow = allowed_;
    options_.on_diagnostic = [&](const Diagnostic& diagnostic) { console.report(diagnostic); };
    TranslationJob job(model.translator, options_, input.name(0));
    while (input.advance()) {
      for (const Translation& translation : job.translate(input.window(0))) {
        output.write_line(format_ == Format::text ? translation.text : translation_record(translation));
      }
      output.flush();
      show_progress(console, input);
    }
    console.end_progress();
    output.commit();
    job.finish();
    return 0;
  }

 private:
  std::string input_path_ = "-";
  TranslateOptions options_;
};

}  // namespace

std::unique_ptr<Command> translate_command() {
  return std::make_unique<TranslateCommand>();
}

}  // namespace verto
