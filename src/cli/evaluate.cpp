#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/document.h"
#include "base/findings.h"
#include "base/text.h"
#include "cli/command.h"
#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "metrics/unspaced_text.h"
#include "translate/line_windows.h"
#include "translate/piece_census.h"

namespace verto {
namespace {

// What could make the scores of one file meaningless.
class ScoredFile {
 public:
  explicit ScoredFile(std::string name) : name_(std::move(name)) {}

  void add(const std::string& line, std::int64_t number) {
    pieces_.add(line, number);
    script_.add(line);
    if (!is_valid_utf8(line) && invalid_lines_++ == 0) {
      first_invalid_ = {fmt::format("{}:{}", name_, number), quote(line)};
    }
  }

  void check_text(Findings& findings) const {
    if (const auto refusal =
            pieces_.refusal(name_, "the text is still in pieces, which would be scored as words")) {
      findings.add(*refusal);
    }
    if (invalid_lines_ == 0) return;
    findings.add(Diagnostic::error("invalid-text", "some bytes are not text, so the scores would be wrong")
                     .at(name_, "bad bytes in " + format_count(invalid_lines_, "line"))
                     .at(first_invalid_.origin, first_invalid_.fact)
                     .fixed_by("mend those lines or, if the files are in another encoding, name it, as in "
                               "--encoding latin1"));
  }

  void check_tokenizer(BleuTokenizer used, Findings& findings) const {
    const auto needed = script_.needed_tokenizer();
    // `none` says that the user has split the words.
    if (!needed || used == needed || used == BleuTokenizer::characters || used == BleuTokenizer::none) return;
    findings.add(
        Diagnostic::warning("bleu-tokenizer", "BLEU is counting whole phrases as words")
            .at(name_, format_share(script_.share()) + " of the letters are in a script without spaces")
            .at("--tokenize", "is " + name_of(used, bleu_tokenizer_choices()))
            .fixed_by("use --tokenize " + name_of(*needed, bleu_tokenizer_choices())));
  }

 private:
  std::string name_;
  PieceCensus pieces_;
  UnspacedText script_;
  std::int64_t invalid_lines_ = 0;
  Evidence first_invalid_;
};

std::string scores_as_json(const Bleu& bleu, const Chrf& chrf, std::int64_t lines) {
  const BleuCounts& counts = bleu.counts();
  return dump_json({{"bleu", bleu.score()},
                    {"chrf", chrf.score()},
                    {"bleu_signature", bleu.signature()},
                    {"chrf_signature", chrf.signature()},
                    {"lines", lines},
                    {"bleu_details",
                     {{"precisions", bleu.precisions()},
                      {"matches", counts.matches},
                      {"totals", counts.totals},
                      {"brevity_penalty", bleu.brevity_penalty()},
                      {"hypothesis_length", counts.hypothesis_length},
                      {"reference_length", counts.reference_length}}}});
}

std::string scores_as_text(const Bleu& bleu, const Chrf& chrf) {
  return fmt::format(
      "BLEU {:.2f}  {}\n  precisions {:.1f}, brevity penalty {:.3f}, {} against {} in the reference\nchrF "
      "{:.2f}  {}",
      bleu.score(), bleu.signature(), fmt::join(bleu.precisions(), "/"), bleu.brevity_penalty(),
      format_count(bleu.counts().hypothesis_length, "word"), format_count(bleu.counts().reference_length),
      chrf.score(), chrf.signature());
}

class EvaluateCommand : public Command {
 public:
  [[nodiscard]] std::string name() const override { return "evaluate"; }
  [[nodiscard]] std::string summary() const override { return "Score translations with BLEU and chrF"; }

  void declare(OptionSet& options) override {
    options.add("hypothesis", hypothesis_path_, "The translations; - is standard input");
    options.add("reference", reference_paths_, "One or more files of reference translations").required();
    options.add("tokenize", bleu_options_.tokenizer, bleu_tokenizer_choices(), "How BLEU finds the words");
    options.add("lowercase", bleu_options_.lowercase, "Ignore letter case, in both scores");
    options.add("json", json_, "Print one JSON object");
    options.add("encoding", encoding_, "Of files that have no byte-order mark");
    options.add("allow", allowed_, "Silence the guessing check with this code; may be repeated");
  }

  int run(Reporter& console) override {
    require_guessing_codes(allowed_, "--allow");
    std::vector paths{hypothesis_path_};
    paths.insert(paths.end(), reference_paths_.begin(), reference_paths_.end());
    LineWindows input(paths, encoding_);
    std::vector<ScoredFile> files;
    files.reserve(paths.size());
    for (std::size_t file = 0; file < paths.size(); ++file) files.emplace_back(input.name(file));

    Bleu bleu(bleu_options_);
    Chrf chrf(bleu_options_.lowercase);
    Findings findings(allowed_);
    findings.attempt([&] { read_all(input, files, bleu, chrf); });
    for (const ScoredFile& file : files) file.check_text(findings);
    files[1].check_tokenizer(bleu_options_.tokenizer, findings);
    findings.throw_if_errors();

    for (const Diagnostic& warning : findings.all()) console.report(warning);
    print_result((json_ ? scores_as_json(bleu, chrf, input.lines()) : scores_as_text(bleu, chrf)) + "\n");
    return 0;
  }

 private:
  // The hypothesis is the first of the files.
  static void read_all(LineWindows& input, std::vector<ScoredFile>& files, Bleu& bleu, Chrf& chrf) {
    std::vector<std::string> row(files.size());
    for (std::int64_t number = 1; input.advance();) {
      for (std::size_t line = 0; line < input.window(0).size(); ++line, ++number) {
        for (std::size_t file = 0; file < files.size(); ++file) {
          row[file] = input.window(file)[line];
          files[file].add(row[file], number);
        }
        bleu.add(row.front(), std::span(row).subspan(1));
        chrf.add(row.front(), std::span(row).subspan(1));
      }
    }
    if (input.lines() > 0) return;
    throw Error(Diagnostic::error("nothing-to-score", "there are no lines to score")
                    .at(input.name(0), "is empty")
                    .at(input.name(1), "is empty")
                    .fixed_by("check that the paths name the intended files"));
  }

  std::string hypothesis_path_ = "-";
  std::vector<std::string> reference_paths_;
  BleuOptions bleu_options_;
  bool json_ = false;
  std::string encoding_ = "utf-8";
  std::vector<std::string> allowed_;
};

}  // namespace

std::unique_ptr<Command> evaluate_command() {
  return std::make_unique<EvaluateCommand>();
}

}  // namespace verto
