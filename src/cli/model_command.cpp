#include "cli/model_command.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "common/files.h"
#include "common/text.h"
#include "translate/input_screen.h"
#include "translate/option_ranges.h"

namespace verto::cli {

void ModelCommand::declare(OptionSet& options) {
  options.add("model", model_path_, "A model folder, or a run folder").required();
  options.add("output", output_path_, "The file to write; standard output if left out").also('o');
  options.add("source_language", direction_.source_language,
              "For a multilingual model: a code such as en; the model's own if left out");
  options.add("target_language", direction_.target_language, "Likewise, such as de");
  options.add("tag", direction_.tag, "A tag that the model was trained with, such as a target language");
  options.add("format", format_, {{"text", Format::text}, {"jsonl", Format::jsonl}},
              "Plain lines, or a JSON record for each");
  options.add("batch_tokens", batch_tokens_, translate::batch_tokens_range,
              "Pieces in a batch; lower it to save memory");
  options.add("device", load_options_.device,
              {{"auto", LoadOptions::Device::automatic},
               {"cpu", LoadOptions::Device::cpu},
               {"cuda", LoadOptions::Device::cuda}},
              "Where to compute; auto is a GPU if one can be used");
  options.add(
      "precision", load_options_.precision,
      {{"auto", LoadOptions::Precision::automatic},
       {"float32", LoadOptions::Precision::float32},
       {"bfloat16", LoadOptions::Precision::bfloat16},
       {"int8", LoadOptions::Precision::int8}},
      "The arithmetic; auto is bfloat16 on a GPU, and on the CPU int8 to translate and float32 to score");
  options.add("threads", load_options_.threads, translate::inference_threads_range,
              "CPU threads; auto is every core");
  options.add("encoding", encoding_, "Of input that has no byte-order mark; output is UTF-8");
  options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
}

void ModelCommand::look_ahead(const std::vector<std::string>& paths,
                              const tokenizer::TokenizerPair& tokenizers) const {
  const auto can_be_read_twice = [](const std::string& path) { return path != "-" && is_file(path); };
  if (!std::ranges::all_of(paths, can_be_read_twice)) return;

  translate::LineReports silent({}, allowed_);
  std::vector<translate::InputScreen> screens;
  screens.reserve(paths.size());
  for (const std::string& path : paths)
    screens.emplace_back(path, screens.empty() ? tokenizers.source : tokenizers.target, silent);
  Findings findings(allowed_);
  findings.attempt([&] {
    for (translate::LineWindows input(paths, encoding_); input.advance();) {
      for (std::size_t index = 0; index < screens.size(); ++index) screens[index].admit(input.window(index));
    }
  });
  for (const translate::InputScreen& screen : screens) screen.judge(encoding_, findings);
  findings.throw_if_errors();
}

translate::LoadedModel ModelCommand::load(Reporter& console, LoadOptions::Precision usual_on_cpu,
                                          bool knows_direction) const {
  require_guessing_codes(allowed_, "--allow");
  translate::LoadedModel model = translate::load_for_translation(
      model_path_, load_options_, usual_on_cpu, knows_direction ? std::optional(direction_) : std::nullopt);
  if (!model.device.empty()) console.say("Using " + model.device);
  return model;
}

void ModelCommand::work_through(translate::LineWindows& input, LineOutput& output, Reporter& console,
                                const std::function<void(const search::ShareDone&)>& write_window) const {
  // A bar would be drawn across text that is typed at the same terminal, or printed there.
  const bool is_typed = input.reads_standard_input() && ::isatty(STDIN_FILENO) != 0;
  const bool shows_progress = !is_typed && (!output_path_.empty() || ::isatty(STDOUT_FILENO) == 0);
  double start = 0;  // of the window, as a share of the input
  std::string written;
  while (input.advance()) {
    const std::optional<double> end = input.fraction_read();
    const search::ShareDone show = [&](double share) {
      if (!shows_progress) return;
      console.progress(
          {about().name, end ? std::optional(std::lerp(start, *end, share)) : std::nullopt, written});
    };
    show(0);
    write_window(show);
    output.flush();
    written = format_count(input.lines(), "line");
    show(1);
    start = end.value_or(0);
  }
  console.end_progress();
  output.commit();
}

DiagnosticSink ModelCommand::sink_for(Reporter& console) {
  return [&console](const Diagnostic& diagnostic) { console.report(diagnostic); };
}

}  // namespace verto::cli
