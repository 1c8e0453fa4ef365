#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "cli/command.h"
#include "cli/scored_file.h"
#include "common/document.h"
#include "common/findings.h"
#include "common/text.h"
#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "tokenizer/normalization.h"
#include "translate/line_windows.h"

namespace verto::cli {
namespace {

std::string scores_as_json(const metrics::Bleu& bleu, const metrics::Chrf& chrf, std::int64_t lines) {
  const metrics::BleuCounts& counts = bleu.counts();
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

std::string scores_as_text(const metrics::Bleu& bleu, const metrics::Chrf& chrf) {
  return fmt::format(
      "BLEU {:.2f}  {}\n  precisions {:.1f}, brevity penalty {:.3f}, {} against {} in the reference\nchrF "
      "{:.2f}  {}",
      bleu.score(), bleu.signature(), fmt::join(bleu.precisions(), "/"), bleu.brevity_penalty(),
      format_count(bleu.counts().hypothesis_length, "word"), format_count(bleu.counts().reference_length),
      chrf.score(), chrf.signature());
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
    files.reserve(paths.size());
    for (std::size_t file = 0; file < paths.size(); ++file) files.emplace_back(paths[file], input.name(file));

    // The reference's script is known only at its end.
    using enum metrics::BleuTokenizer;
    Bleus bleus;
    for (const metrics::BleuTokenizer tokenizer :
         tokenizer_ ? std::vector{*tokenizer_} : std::vector{mteval_13a, chinese, characters})
      bleus.try_emplace(tokenizer, metrics::BleuOptions{tokenizer, lowercase_});
    metrics::Chrf chrf(lowercase_);
    Findings findings(allowed_);
    findings.attempt([&] { read_all(input, files, bleus, chrf); });
    const metrics::BleuTokenizer tokenizer = tokenizer_.value_or(files[1].fitting_tokenizer());
    const metrics::Bleu& bleu = bleus.at(tokenizer);
    for (const ScoredFile& file : files) file.check_text(findings);
    files[1].check_tokenizer(tokenizer, findings);
    files[0].compare_with(files[1], tokenizer, lowercase_, findings);
    findings.throw_if_errors();

    for (const Diagnostic& warning : findings.all()) console.report(warning);
    print_result((json_ ? scores_as_json(bleu, chrf, input.lines()) : scores_as_text(bleu, chrf)) + "\n");
    return 0;
  }

 private:
  using Bleus = std::map<metrics::BleuTokenizer, metrics::Bleu>;

  // The hypothesis is the first of the files.
  static void read_all(translate::LineWindows& input, std::vector<ScoredFile>& files, Bleus& bleus,
                       metrics::Chrf& chrf) {
    std::vector<std::string> row(files.size());
    for (std::int64_t number = 1; input.advance();) {
      for (std::size_t line = 0; line < input.window(0).size(); ++line, ++number) {
        for (std::size_t file = 0; file < files.size(); ++file)
          row[file] = files[file].add(input.window(file)[line], number);
        // A word is the same however its accents are spelt. Texts that agree in that are scored as they are.
        const auto is_composed = [](const std::string& text) {
          return tokenizer::is_normalized(text, tokenizer::Normalization::nfc);
        };
        if (std::ranges::any_of(row, is_composed) && !std::ranges::all_of(row, is_composed))
          std::ranges::transform(row, row.begin(), tokenizer::composed);
        for (metrics::Bleu& bleu : std::views::values(bleus))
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
