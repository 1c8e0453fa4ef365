#include "metrics/evaluation.h"

#include <fmt/ranges.h>
#include <algorithm>
#include <ranges>
#include "common/callbacks.h"
#include "common/io/line_counts.h"
#include "common/text.h"
#include "tokenizer/normalization.h"

namespace verto::metrics {

Evaluation::Evaluation(const std::vector<std::string>& names, std::optional<BleuTokenizer> tokenizer,
                       bool lowercase)
    : texts_(names.begin(), names.end()), tokenizer_(tokenizer), lowercase_(lowercase), chrf_(lowercase) {
  using enum BleuTokenizer;
  for (const BleuTokenizer kind :
       tokenizer ? std::vector{*tokenizer} : std::vector{mteval_13a, chinese, characters})
    bleus_.try_emplace(kind, BleuOptions{kind, lowercase});
}

void Evaluation::add(std::vector<std::string> row) {
  for (std::size_t index = 0; index < row.size(); ++index) texts_[index].add(row[index]);
  // A word is the same however its accents are spelt. Texts that agree in that are scored as they are.
  const auto is_composed = [](const std::string& text) {
    return tokenizer::is_normalized(text, tokenizer::Normalization::nfc);
  };
  if (std::ranges::any_of(row, is_composed) && !std::ranges::all_of(row, is_composed))
    std::ranges::transform(row, row.begin(), tokenizer::composed);
  for (Bleu& bleu : std::views::values(bleus_)) bleu.add(row.front(), std::span(row).subspan(1));
  chrf_.add(row.front(), std::span(row).subspan(1));
}

Scores Evaluation::finish(Findings& findings) const {
  if (texts_[0].lines() == 0 && !findings.has_errors()) {
    findings.add(Diagnostic::error("nothing-to-score", "there are no lines to score")
                     .at(texts_[0].name(), "is empty")
                     .at(texts_[1].name(), "is empty")
                     .fixed_by("check that the paths name the intended files"));
  }
  const BleuTokenizer tokenizer = tokenizer_.value_or(texts_[1].fitting_tokenizer());
  for (const ScoredText& text : texts_) text.check_text(findings);
  texts_[1].check_tokenizer(tokenizer, findings);
  texts_[0].compare_with(texts_[1], tokenizer, lowercase_, findings);

  const Bleu& bleu = bleus_.at(tokenizer);
  const BleuCounts& counts = bleu.counts();
  return {bleu.score(),           chrf_.score(),
          bleu.signature(),       chrf_.signature(),
          texts_[0].lines(),      bleu.precisions(),
          counts.matches,         counts.totals,
          bleu.brevity_penalty(), counts.hypothesis_length,
          counts.reference_length};
}

}  // namespace verto::metrics

verto::Scores verto::evaluate(std::span<const std::string> hypotheses,
                              std::span<const std::vector<std::string>> references,
                              const EvaluateOptions& options) {
  require_guessing_codes(options.allow, "allow");
  std::optional<metrics::BleuTokenizer> tokenizer;
  OptionSet known;
  if (const Option& option = known.add("tokenize", tokenizer, metrics::bleu_tokenizer_choices(), "");
      !options.tokenize.empty() && !option.set(options.tokenize))
    throw Error(Diagnostic::error("bad-value", "tokenize cannot be " + quote(options.tokenize))
                    .fixed_by("give " + option.expects));
  if (references.empty())
    throw Error(Diagnostic::error("bad-argument", "there is no reference").fixed_by("give one or more"));

  std::vector<std::string> names{"hypotheses"};
  for (const std::vector<std::string>& reference : references) {
    names.push_back(fmt::format("references[{}]", names.size() - 1));
    if (reference.size() != hypotheses.size())
      throw Error(different_line_counts(
          {{names.front(), std::ssize(hypotheses)}, {names.back(), std::ssize(reference)}}));
  }
  CallbackReporter reporter(options.on_diagnostic, options.on_progress);
  metrics::Evaluation evaluation(names, tokenizer, options.lowercase);
  for (std::size_t line = 0; line < hypotheses.size(); ++line) {
    reporter.progress({"evaluate", static_cast<double>(line) / static_cast<double>(hypotheses.size()), ""});
    std::vector row{hypotheses[line]};
    for (const std::vector<std::string>& reference : references) row.push_back(reference[line]);
    evaluation.add(std::move(row));
  }
  Findings findings(options.allow);
  Scores scores = evaluation.finish(findings);
  findings.throw_if_errors();
  for (const Diagnostic& warning : findings.all()) reporter.report(warning);
  return scores;
}
