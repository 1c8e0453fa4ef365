#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/scored_file.h"
#include "common/document.h"
#include "common/findings.h"
#include "common/text.h"
#include "metrics/evaluation.h"
#include "translate/line_windows.h"

namespace verto::cli {
namespace {

std::string scores_as_json(const Scores& scores) {
  return dump_json({{"bleu", scores.bleu},
                    {"chrf", scores.chrf},
                    {"bleu_signature", scores.bleu_signature},
                    {"chrf_signature", scores.chrf_signature},
                    {"lines", scores.lines},
                    {"bleu_details",
                     {{"precisions", scores.precisions},
                      {"matches", scores.matches},
                      {"totals", scores.totals},
                      {"brevity_penalty", scores.brevity_penalty},
                      {"hypothesis_length", scores.hypothesis_length},
                      {"reference_length", scores.reference_length}}}});
}

std::string scores_as_text(const Scores& scores) {
  return fmt::format(
      "BLEU {:.2f}  {}\n  precisions {:.1f}, brevity penalty {:.3f}, {} against {} in the reference\nchrF "
      "{:.2f}  {}",
      scores.bleu, scores.bleu_signature, fmt::join(scores.precisions, "/"), scores.brevity_penalty,
      format_count(scores.hypothesis_length, "word"), format_count(scores.reference_length), scores.chrf,
      scores.chrf_signature);
}

class EvaluateCommand : public Command {
 public:
  [[nodiscard]] About about() const override {
    return {"evaluate", "Score translations with BLEU and chrF",
            "--hypothesis output.de --reference test.de"};
  }

  void declare(OptionSet& options) override {
    options.add("hypothesis", hypothesis_path_, "The translations; - is standard input");
    options.add("reference", reference_paths_, "One or more files of reference translations").required();
    options.add("tokenize", tokenizer_, metrics::bleu_tokenizer_choices(),
                "How BLEU finds the words; auto is 13a, or zh or char for a script without spaces");
    options.add("lowercase", lowercase_, "Ignore letter case, in both scores");
    options.add("json", json_, "Print one JSON object");
    options.add("encoding", encoding_, "Of files that have no byte-order mark");
    options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
  }

  int run(Reporter& console) override {
    require_guessing_codes(allowed_, "--allow");
    std::vector paths{hypothesis_path_};
    paths.insert(paths.end(), reference_paths_.begin(), reference_paths_.end());
    translate::LineWindows input(paths, encoding_);
    std::vector<ScoredFile> files;
    std::vector<std::string> names;
    for (std::size_t file = 0; file < paths.size(); ++file)
      files.emplace_back(paths[file], names.emplace_back(input.name(file)));

    metrics::Evaluation evaluation(names, tokenizer_, lowercase_);
    Findings findings(allowed_);
    findings.attempt([&] { read_all(input, files, evaluation); });
    const Scores scores = evaluation.finish(findings);
    findings.throw_if_errors();

    for (const Diagnostic& warning : findings.all()) console.report(warning);
    print_result((json_ ? scores_as_json(scores) : scores_as_text(scores)) + "\n");
    return 0;
  }

 private:
  static void read_all(translate::LineWindows& input, const std::vector<ScoredFile>& files,
                       metrics::Evaluation& evaluation) {
    for (std::int64_t number = 1; input.advance();) {
      for (std::size_t line = 0; line < input.window(0).size(); ++line, ++number) {
        std::vector<std::string> row(files.size());
        for (std::size_t file = 0; file < files.size(); ++file)
          row[file] = files[file].text_of(input.window(file)[line], number);
        evaluation.add(std::move(row));
      }
    }
  }

  std::string hypothesis_path_ = "-";
  std::vector<std::string> reference_paths_;
  std::optional<metrics::BleuTokenizer> tokenizer_;
  bool lowercase_ = false;
  bool json_ = false;
  std::string encoding_ = "utf-8";
  std::vector<std::string> allowed_;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() {
  return std::make_unique<EvaluateCommand>();
}

}  // namespace verto::cli
