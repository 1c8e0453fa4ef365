#include <nlohmann/json.hpp>

#include "cli/failure.h"
#include "cli/line_output.h"
#include "cli/model_command.h"
#include "common/document.h"
#include "common/text.h"
#include "translate/document_job.h"
#include "translate/jobs.h"
#include "translate/option_ranges.h"
#include "translate/search_plan.h"

namespace verto::cli {
namespace {

Json translation_record(const Translation& translation, const TranslateOptions& options) {
  Json record{{"text", translation.text},
              {"score", translation.score},
              {"parts", translation.parts},
              {"reached_limit", translation.reached_limit},
              {"piece_count", translation.piece_count},
              {"confidence", translation.confidence},
              {"flags", translation.flags}};
  if (translation.skipped) record["skipped"] = true;
  if (options.n_best) record["alternatives"] = Json::array();
  for (const Alternative& alternative : translation.alternatives)
    record["alternatives"].push_back({{"text", alternative.text}, {"score", alternative.score}});
  if (options.alignment) record["alignment"] = Json::array();
  for (const WordLink& link : translation.alignment)
    record["alignment"].push_back(
        {{link.source_begin, link.source_end}, {link.target_begin, link.target_end}});
  return record;
}

class TranslateCommand : public ModelCommand {
 public:
  [[nodiscard]] About about() const override {
    return {"translate", "Translate lines of text, or a document",
            "--model runs/en-de -i test.en -o test.de"};
  }

  void declare(OptionSet& options) override {
    options.add("input", input_path_, "The file to translate; - is standard input").also('i');
    ModelCommand::declare(options);
    options.add("input_format", input_format_, translate::input_format_choices(),
                "The form of the input; auto goes by its extension");
    options.add("column", column_, "The column of a table, by name or number, or the field of JSON Lines");
    options.add("glossary", options_.glossary, "A file of terms that translations must use: TSV, CSV or TBX");
    options.add("memory", options_.memory,
                "Known translations, for exact matches: a corpus file, or two that go line for line");
    options.add("protect", options_.protected_patterns,
                "A regular expression for more text to keep as it is; may be repeated");
    options.add("no_protect", no_protect_,
                "Give the model placeholders, tags, addresses and numbers as plain text");
    options.add("alignment", options_.alignment, "Write JSON records that say which words translate which");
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
    options_.protect = !no_protect_;
    if (options_.alignment) format_ = Format::jsonl;
    translate::require_sound(options_);
    if (input_format_ == InputFormat::automatic) input_format_ = translate::input_format_of(input_path_);
    const bool has_columns = input_format_ == InputFormat::csv || input_format_ == InputFormat::tsv ||
                             input_format_ == InputFormat::jsonl;
    if (!column_.empty() && !has_columns)
      refuse_for_input("--column", "add --input-format csv, tsv or jsonl, or leave it out");
    return input_format_ == InputFormat::text ? translate_lines(console) : translate_document(console);
  }

 private:
  using InputFormat = translate::InputFormat;

  [[noreturn]] void refuse_for_input(const std::string& flag, const std::string& fix) const {
    throw Error(Diagnostic::error("bad-argument", flag + " does not go with this form of input")
                    .at(input_path_ == "-" ? "standard input" : input_path_,
                        "is read as " + name_of(input_format_, translate::input_format_choices()))
                    .fixed_by(fix));
  }

  [[nodiscard]] std::vector<std::string> all_inputs(std::vector<std::string> paths) const {
    paths.insert(paths.end(), options_.memory.begin(), options_.memory.end());
    if (!options_.glossary.empty()) paths.push_back(options_.glossary);
    return with_model_files(std::move(paths), model_path_);
  }

  int translate_document(Reporter& console) {
    for (const auto& [flag, is_given] : {std::pair("--prefix", !prefix_path_.empty()),
                                         {"--n-best", options_.n_best && format_ != Format::jsonl}}) {
      if (is_given) refuse_for_input(flag, "leave it out, or add --input-format text");
    }
    const translate::Document document =
        translate::read_document({input_path_, input_format_, encoding_, column_});
    LineOutput output(output_path_, all_inputs({input_path_}));
    const translate::LoadedModel model =
        load(console, LoadOptions::Precision::int8, /*knows_direction=*/false);
    const translate::TranslatedDocument result =
        translate::translate_document(model.translator, document, options_, [&](double share) {
          console.progress({about().name, share, format_count(std::ssize(document.passages), "passage")});
        });
    console.end_progress();
    if (format_ == Format::text) output.write(result.bytes);
    for (std::size_t index = 0; format_ == Format::jsonl && index < result.translations.size(); ++index) {
      Json record{{"line", document.passages[index].line},
                  {"source", translate::spelling_of(document.passages[index].text)}};
      record.update(translation_record(result.translations[index], options_));
      output.write_line(dump_json(record));
    }
    output.commit();
    return result.is_sound ? 0 : input_at_fault;
  }

  int translate_lines(Reporter& console) {
    const bool has_prefixes = !prefix_path_.empty();
    std::vector paths{input_path_};
    if (has_prefixes) paths.push_back(prefix_path_);
    translate::LineWindows input(paths, encoding_, batch_tokens_);
    LineOutput output(output_path_, all_inputs(paths));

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

  void write(const Translation& translation, LineOutput& output) const {
    if (format_ == Format::jsonl) {
      output.write_line(dump_json(translation_record(translation, options_)));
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
  InputFormat input_format_ = InputFormat::automatic;
  std::string column_;
  bool no_protect_ = false;
  std::string prefix_path_;
  TranslateOptions options_;
};

}  // namespace

std::unique_ptr<Command> translate_command() {
  return std::make_unique<TranslateCommand>();
}

}  // namespace verto::cli
