#include "metrics/evaluation.h"

#include <fmt/ranges.h>
#include <algorithm>
#include "common/callbacks.h"
#include "common/io/line_counts.h"
#include "common/text.h"
#include "metrics/bleu.h"
#include "metrics/bootstrap.h"
#include "metrics/scored_text.h"
#include "tokenizer/normalization.h"

namespace verto::metrics {

namespace {

BleuTokenizer check_texts(const TestSet& set, std::optional<BleuTokenizer> wanted, bool lowercase,
                          Findings& findings) {
  if (set.systems.front().lines.empty() && !findings.has_errors()) {
    findings.add(Diagnostic::error("nothing-to-score", "there are no lines to score")
                     .at(set.systems.front().name, "is empty")
                     .at(set.references.front().name, "is empty")
                     .fixed_by("check that the paths name the intended files"));
  }
  std::vector<ScoredText> texts;
  for (const auto* kind : {&set.systems, &set.references}) {
    for (const auto& [name, lines] : *kind) {
      ScoredText& text = texts.emplace_back(name);
      for (const std::string& line : lines) text.add(line);
      text.check_text(findings);
    }
  }
  const ScoredText& reference = texts[set.systems.size()];
  const BleuTokenizer tokenizer = wanted.value_or(reference.fitting_tokenizer());
  reference.check_tokenizer(tokenizer, findings);
  for (const ScoredText& text : std::span(texts).first(set.systems.size()))
    text.compare_with(reference, tokenizer, lowercase, findings);
  findings.throw_if_errors();
  return tokenizer;
}

// A hypothesis, and then its references.
std::vector<std::string> row_of(const TestSet& set, const NamedLines& system, std::size_t line) {
  std::vector row{system.lines[line]};
  for (const NamedLines& reference : set.references) row.push_back(reference.lines[line]);
  // A word is the same however its accents are spelt. Texts that agree in that are scored as they are.
  const auto is_composed = [](const std::string& text) {
    return tokenizer::is_normalized(text, tokenizer::Normalization::nfc);
  };
  if (std::ranges::any_of(row, is_composed) && !std::ranges::all_of(row, is_composed))
    std::ranges::transform(row, row.begin(), tokenizer::composed);
  return row;
}

void fill_scores(const std::vector<Metric>& metrics, std::size_t references, SystemScores& system) {
  Scores& scores = system.scores;
  const std::array fields{
      std::pair(&scores.bleu, &scores.bleu_signature), std::pair(&scores.chrf, &scores.chrf_signature),
      std::pair(&scores.chrfpp, &scores.chrfpp_signature), std::pair(&scores.ter, &scores.ter_signature)};
  for (std::size_t index = 0; index < metrics.size(); ++index) {
    const auto& [score, interval, p] = system.measures[index];
    *fields[index].first = score;
    *fields[index].second = metrics[index].signature(references);
    scores.intervals[metrics[index].key] = interval;
    if (p) scores.p_values[metrics[index].key] = *p;
  }
  scores.lines = std::ssize(system.line_chrfs);
}

}  // namespace

Evaluation evaluate_systems(const TestSet& set, std::optional<BleuTokenizer> tokenizer, bool lowercase,
                            Findings& findings, const ProgressSink& on_progress) {
  using enum BleuTokenizer;
  const BleuTokenizer used = check_texts(set, tokenizer, lowercase, findings);
  // Without spaces, TER would take a line for one word.
  Evaluation evaluation{{bleu(used, lowercase), chrf(lowercase), chrf(lowercase, 2),
                         ter(used == chinese || used == characters ? used : none)},
                        used,
                        std::vector<SystemScores>(set.systems.size())};
  std::vector<Counts> counts(set.systems.front().lines.size());
  const auto all = static_cast<double>(evaluation.metrics.size() * set.systems.size() * counts.size());
  double done = 0;
  for (const Metric& metric : evaluation.metrics) {
    std::vector<double> baseline;
    for (std::size_t index = 0; index < set.systems.size(); ++index) {
      SystemScores& system = evaluation.systems[index];
      for (std::size_t line = 0; line < counts.size(); ++line, ++done) {
        if (line % 64 == 0) on_progress({"evaluate", done / all, metric.name});
        const std::vector<std::string> row = row_of(set, set.systems[index], line);
        counts[line] = metric.count(row.front(), std::span(row).subspan(1));
        if (metric.key == "chrf") system.line_chrfs.push_back(metric.score(counts[line]));
      }
      Counts sum(counts.front().size());
      for (const Counts& line : counts) sum += line;
      if (metric.key == "bleu") describe_bleu(sum, system.scores);
      const std::vector<double> resampled = resampled_scores(metric, counts);
      SystemScores::Measure& measure =
          system.measures.emplace_back(metric.score(sum), interval_of(resampled));
      if (index == 0) baseline = resampled;
      if (index > 0)
        measure.p_value =
            p_value(measure.score - evaluation.systems.front().measures.back().score, resampled, baseline);
    }
  }
  for (SystemScores& system : evaluation.systems)
    fill_scores(evaluation.metrics, set.references.size(), system);
  return evaluation;
}

std::vector<std::size_t> worst_lines(const TestSet& set, const SystemScores& system, std::size_t count) {
  std::vector<std::size_t> lines;
  for (std::size_t line = 0; line < system.line_chrfs.size(); ++line) {
    if (!std::ranges::all_of(set.references,
                             [&](const NamedLines& reference) { return is_blank(reference.lines[line]); }))
      lines.push_back(line);
  }
  std::ranges::stable_sort(lines, {}, [&](std::size_t line) { return system.line_chrfs[line]; });
  lines.resize(std::min(count, lines.size()));
  return lines;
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

  metrics::TestSet set;
  const auto add = [&](std::vector<metrics::NamedLines>& kind, const std::string& name,
                       std::span<const std::string> lines) {
    if (lines.size() != hypotheses.size())
      throw Error(different_line_counts({{"hypotheses", std::ssize(hypotheses)}, {name, std::ssize(lines)}}));
    kind.push_back({name, {lines.begin(), lines.end()}});
  };
  if (!options.baseline.empty()) add(set.systems, "baseline", options.baseline);
  add(set.systems, "hypotheses", hypotheses);
  for (const std::vector<std::string>& reference : references)
    add(set.references, fmt::format("references[{}]", set.references.size()), reference);
  CallbackReporter reporter(options.on_diagnostic, options.on_progress);
  Findings findings(options.allow);
  const metrics::Evaluation evaluation =
      metrics::evaluate_systems(set, tokenizer, options.lowercase, findings,
                                [&](const Progress& progress) { reporter.progress(progress); });
  for (const Diagnostic& warning : findings.all()) reporter.report(warning);
  return evaluation.systems.back().scores;
}
