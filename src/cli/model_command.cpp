#include "cli/model_command.h"

#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "translate/input_screen.h"
#include "translate/option_ranges.h"

namespace verto {

void ModelCommand::declare(OptionSet& options) {
  options.add("model", model_path_, "A model folder, or a run folder").required();
  options.add("output", output_path_, "The file to write; standard output if left out").also('o');
  options.add("format", format_, {{"text", Format::text}, {"jsonl", Format::jsonl}},
              "Plain lines, or a JSON record for each");
  options.add("batch_tokens", batch_tokens_, batch_tokens_range,
              "Pieces in a batch; lower it to save memory");
  options.add("device", load_options_.device,
              {{"auto", LoadOptions::Device::automatic},
               {"cpu", LoadOptions::Device::cpu},
               {"cuda", LoadOptions::Device::cuda}},
              "Where to compute; auto is a GPU if one can be used");
  options.add("precision", load_options_.precision,
              {{"auto", LoadOptions::Precision::automatic},
               {"float32", LoadOptions::Precision::float32},
               {"bfloat16", LoadOptions::Precision::bfloat16},
               {"int8", LoadOptions::Precision::int8}},
              "The arithmetic; auto is float32, and this release does not offer int8");
  options.add("threads", load_options_.threads, inference_threads_range, "CPU threads; auto is every core");
  options.add("encoding", encoding_, "Of input that has no byte-order mark; output is UTF-8");
  options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
}

void ModelCommand::look_ahead(const std::vector<std::string>& paths) const {
  const auto can_be_read_twice = [](const std::string& path) { return path != "-" && is_file(path); };
  if (!std::ranges::all_of(paths, can_be_read_twice)) return;

  const ModelDescription model = describe_model(find_model_folder(model_path_));
  LineReports silent({}, allowed_);
  std::vector<InputScreen> screens;
  screens.reserve(paths.size());
  for (const std::string& path : paths) {
    screens.emplace_back(path, screens.empty() ? model.tokenizers.source : model.tokenizers.target,
                         LengthLimits(model.info.text).unsplit(), silent);
  }
  for (LineWindows input(paths, encoding_); input.advance();) {
    for (std::size_t index = 0; index < screens.size(); ++index) screens[index].admit(input.window(index));
  }
}

LoadedModel ModelCommand::load(Reporter& console) const {
  require_guessing_codes(allowed_, "--allow");
  LoadedModel model = load_for_translation(model_path_, load_options_);
  console.say("Using " + model.device);
  return model;
}

void ModelCommand::show_progress(Reporter& console, const LineWindows& input) const {
  // A bar would be drawn across results that go to the same terminal.
  if (output_path_.empty() && ::isatty(STDOUT_FILENO) != 0) return;
  console.progress({name(), input.fraction_read(), format_count(input.lines(), "line")});
}

}  // namespace verto
