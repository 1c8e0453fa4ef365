#include <nlohmann/json.hpp>

#include "cli/failure.h"
#include "cli/line_output.h"
#include "cli/model_command.h"
#include "common/document.h"
#include "translate/jobs.h"
#include "translate/option_ranges.h"
#include "translate/search_plan.h"

namespace verto::cli {
namespace {

std::string translation_record(const Translation& translation, bool lists_alternatives) {
  Json record{{"text", translation.text},
              {"score", translation.score},
              {"parts", translation.parts},
              {"reached_limit", translation.reached_limit},
              {"piece_count", translation.piece_count}};
  if (translation.skipped) record["skipped"] = true;
  if (lists_alternatives) record["alternatives"] = Json::array();
  for (const Alternative& alternative : translation.alternatives)
    record["alternatives"].push_back({{"text", alternative.text}, {"score", alternative.score}});
  return dump_json(record);
}

class TranslateCommand : public ModelCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"translate", "Translate text, one line out for each line in",
            "--model runs/en-de -i test.en -o test.de"};
  }

  void declare(OptionSet& options) override {
    options.add("input", input_path_, "The file to translate; - is standard input").also('i');
    ModelCommand::declare(options);
    options.add("beam", options_.beam, translate::beam_range,
                "Hypotheses kept for each sentence; 1 is greedy search, and auto is the model's own");
    options.add("length_penalty", options_.length_penalty, translate::length_penalty_range,
                "A score is the log-probability over the length to this power; auto is the model's own");
    options.add("split", options_.split, search::split_choices(),
                "Whether a line is translated sentence by sentence; auto is the model's own choice");
    options.add("n_best", options_.n_best, translate::beam_range,
                "Write this many translations of each line, best first");
    options.add("top_k", options_.top_k, translate::top_k_range,
                "Sample, among this many of the likeliest pieces");
    options.add("top_p", options_.top_p, translate::top_p_range,
                "Sample, among the fewest pieces that hold this share of the probability");
    options.add("temperature", options_.temperature, translate::temperature_range,
                "Sample, with log-probabilities divided by this");
    options.add("seed", options_.seed, {0}, "For sampling");
    options.add("prefix", prefix_path_,
                "A file with the start of each line's translation; a blank line leaves it free");
    options.add("block_ngrams", options_.block_ngrams, translate::output_length_range,
                "Write no run of this many pieces twice");
    options.add("min_length", options_.min_length, translate::min_length_range,
                "The fewest pieces in a translation");
    options.add("max_length", options_.max_length, translate::output_length_range,
                "The most pieces to write, counting the end marker; auto follows the source's length");
  }

  int run(Reporter& console) override {
    options_.batch_tokens = batch_tokens_;
    options_.allow = allowed_;
    options_.tag = direction_.tag;
    options_.source_language = direction_.source_language;
    options_.target_language = direction_.target_language;
    options_.on_diagnostic = sink_for(console);
    translate::require_sound(options_);

    const bool has_prefixes = !prefix_path_.empty();
    std::vector paths{input_path_};
    if (has_prefixes) paths.push_back(prefix_path_);
    translate::LineWindows input(paths, encoding_, batch_tokens_);
    LineOutput output(output_path_, with_model_files(paths, model_path_));

    const translate::LoadedModel model = load(console, LoadOptions::Precision::int8);
    look_ahead(paths, model.translator.tokenizers());

    translate::TranslationJob job(model.translator, options_, input.name(0), input.name(paths.size() - 1));
    work_through(input, output, console, [&](const search::ShareDone& on_progress) {
      const auto prefixes = has_prefixes ? input.window(1) : std::span<const std::string>();
      for (const Translation& translation : job.translate(input.window(0), prefixes, on_progress))
        write(translation, output);
    });
    return job.finish(encoding_) ? 0 : input_at_fault;
  }

 private:
  void write(const Translation& translation, LineOutput& output) const {
    if (format_ == Format::jsonl) {
      output.write_line(translation_record(translation, options_.n_best.has_value()));
      return;
    }
    // Always n lines, so that a reader can count them off: the last stands in for any that were not found.
    const std::string* text = &translation.text;
    for (std::int64_t rank = 0; rank < options_.n_best.value_or(1); ++rank) {
      output.write_line(*text);
      if (rank < std::ssize(translation.alternatives)) text = &translation.alternatives[rank].text;
    }
  }

  std::string input_path_ = "-";
  std::string prefix_path_;
  TranslateOptions options_;
};

}  // namespace

std::unique_ptr<Command> translate_command() {
  return std::make_unique<TranslateCommand>();
}

}  // namespace verto::cli
