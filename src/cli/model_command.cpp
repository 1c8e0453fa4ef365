#include "cli/model_command.h"

#include <unistd.h>

#include <algorithm>

#include "common/findings.h"
#include "translate/option_ranges.h"

namespace verto::cli {

void declare_load_options(OptionSet& options, LoadOptions& load) {
  options.add("device", load.device,
              {{"auto", LoadOptions::Device::automatic},
               {"cpu", LoadOptions::Device::cpu},
               {"cuda", LoadOptions::Device::cuda}},
              "Where to compute; auto is a GPU if one can be used");
  options.add(
      "precision", load.precision,
      {{"auto", LoadOptions::Precision::automatic},
       {"float32", LoadOptions::Precision::float32},
       {"bfloat16", LoadOptions::Precision::bfloat16},
       {"int8", LoadOptions::Precision::int8}},
      "The arithmetic; auto is bfloat16 on a GPU, and on the CPU int8 to translate and float32 to score");
  options.add("threads", load.threads, translate::inference_threads_range, "CPU threads; auto is every core");
  options.add("shortlist", load.shortlist,
              "Score only likely pieces on the CPU, which is faster; on if validation showed no real loss");
}

void ModelCommand::declare(OptionSet& options) {
  options
      .add("model", model_paths_,
           "A model folder, or a run folder; several with one vocabulary are an ensemble")
      .required();
  options.add("output", output_path_, "The file to write; standard output if left out").also('o');
  options.add("source_language", direction_.source_language,
              "For a multilingual model: a code such as en; the model's own if left out");
  options.add("target_language", direction_.target_language, "Likewise, such as de");
  options.add("tag", direction_.tag, "A tag that the model was trained with, such as a target language");
  options.add("format", format_, {{"text", Format::text}, {"jsonl", Format::jsonl}},
              "Plain lines, or a JSON record for each");
  options.add("batch_tokens", batch_tokens_, translate::batch_tokens_range,
              "Pieces in a batch; lower it to save memory");
  declare_load_options(options, load_options_);
  options.add("encoding", encoding_, "Of input that has no byte-order mark; output is UTF-8");
  options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
}

translate::LoadedModel ModelCommand::load(Reporter& console, LoadOptions::Precision usual_on_cpu,
                                          bool knows_direction) const {
  require_guessing_codes(allowed_, "--allow");
  LoadOptions options = load_options_;
  options.ensemble.assign(model_paths_.begin() + 1, model_paths_.end());
  translate::LoadedModel model =
      translate::load_for_translation(model_paths_.front(), options, usual_on_cpu,
                                      knows_direction ? std::optional(direction_) : std::nullopt);
  if (!model.device.empty()) console.say("Using " + model.device);
  return model;
}

ProgressSink ModelCommand::progress_for(Reporter& console, const std::vector<std::string>& inputs) const {
  // A bar would be drawn across text that is typed at the same terminal, or printed there.
  const bool is_typed = std::ranges::count(inputs, "-") > 0 && ::isatty(STDIN_FILENO) != 0;
  const bool is_shown = !is_typed && (!output_path_.empty() || ::isatty(STDOUT_FILENO) == 0);
  return [&console, is_shown](const Progress& progress) {
    if (is_shown) console.progress(progress);
  };
}

DiagnosticSink ModelCommand::sink_for(Reporter& console) {
  return [&console](const Diagnostic& diagnostic) { console.report(diagnostic); };
}

}  // namespace verto::cli
