#include "cli/tokenizer_command.h"

#include <fmt/format.h>

#include "common/io/line_output.h"
#include "common/run_folder.h"
#include "common/text.h"
#include "model/find_model.h"
#include "model/model_folder.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::cli {
namespace {

// A run has its tokenizers long before it has a model.
tokenizer::TokenizerPair tokenizers_in(const std::filesystem::path& folder) {
  const RunFolder run{folder};
  if (tokenizer::has_tokenizers(run.tokenizer()) && !is_folder(run.model()))
    return tokenizer::read_tokenizers(run.tokenizer());
  if (tokenizer::has_tokenizers(folder) && !is_file(folder / "model.json"))
    return tokenizer::read_tokenizers(folder);
  return model::describe_model(model::find_model_folder(folder)).tokenizers;
}

}  // namespace

void TokenizerCommand::declare(OptionSet& options) {
  options.add("model", model_path_, "A model folder, a run folder, or a SentencePiece file").required();
  options.add("side", side_, {{"source", Side::source}, {"target", Side::target}},
              "Whose text it is; a target keeps its no-break spaces, and may have its own tokenizer");
  options.add("input", input_path_, "The file to read; - is standard input").also('i');
  options.add("output", output_path_, "The file to write; standard output if left out").also('o');
  options.add("ids", uses_ids_, "Ids in place of pieces");
  options.add("encoding", encoding_, "Of input that has no byte-order mark; output is UTF-8");
}

int TokenizerCommand::run(Reporter& console) {
  require_known_encoding(encoding_, "--encoding");
  const tokenizer::Tokenizer tokenizer = load_tokenizer();
  const bool is_piped = input_path_.empty() || input_path_ == "-";
  LineReader input = is_piped ? LineReader::standard_input(encoding_) : LineReader(input_path_, encoding_);
  input_name_ = input.name();
  LineOutput output(output_path_, model::with_model_files({input_path_}, {model_path_}));

  std::int64_t invalid_lines = 0;
  std::string first_invalid;
  while (const auto line = input.next()) {
    if (!line->is_valid && invalid_lines++ == 0) first_invalid = origin_of(*line);
    output.write_line(convert(tokenizer, *line));
    if (!input.is_ready()) output.flush();
  }
  output.commit();
  if (invalid_lines > 0) {
    console.report(
        Diagnostic::warning("invalid-text", fmt::format("{} held bytes that are not {}, which became U+FFFD",
                                                        format_count(invalid_lines, "line"), encoding_))
            .at(first_invalid, "is the first")
            .fixed_by("name the input's encoding with --encoding, such as latin1"));
  }
  return 0;
}

std::string TokenizerCommand::origin_of(const Line& line) const {
  return fmt::format("{}:{}", input_name_, line.number);
}

tokenizer::Tokenizer TokenizerCommand::load_tokenizer() const {
  if (!is_folder(model_path_)) return tokenizer::Tokenizer::load(model_path_);
  const tokenizer::TokenizerPair pair = tokenizers_in(model_path_);
  return side_ == Side::source ? pair.source : pair.target;
}

}  // namespace verto::cli
