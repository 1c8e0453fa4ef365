#include "cli/evaluation_output.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include "common/document.h"
#include "common/text.h"

namespace verto::cli {
namespace {

double margin_of(const Interval& interval) {
  return (interval.high - interval.low) / 2;
}

std::string one_system(const metrics::TestSet& set, const metrics::Evaluation& evaluation) {
  const metrics::SystemScores& system = evaluation.systems.front();
  const Scores& scores = system.scores;
  std::string text;
  std::vector<std::string> margins;
  for (std::size_t index = 0; index < evaluation.metrics.size(); ++index) {
    const metrics::Metric& metric = evaluation.metrics[index];
    text += fmt::format("{} {:.2f}  {}\n", metric.name, system.measures[index].score,
                        metric.signature(set.references.size()));
    margins.push_back(fmt::format("{} ± {:.2f}", metric.name, margin_of(system.measures[index].interval)));
    if (index == 0)
      text +=
          fmt::format("  precisions {:.1f}, brevity penalty {:.3f}, {} against {} in the reference\n",
                      fmt::join(scores.precisions, "/"), scores.brevity_penalty,
                      format_count(scores.hypothesis_length, "word"), format_count(scores.reference_length));
  }
  return text + fmt::format("With 95% confidence: {}\n", fmt::join(margins, ", "));
}

std::string several_systems(const metrics::TestSet& set, const metrics::Evaluation& evaluation) {
  std::string text;
  for (std::size_t index = 0; index < evaluation.metrics.size(); ++index) {
    const metrics::Metric& metric = evaluation.metrics[index];
    text += fmt::format("{}  {}\n", metric.name, metric.signature(set.references.size()));
    for (std::size_t system = 0; system < set.systems.size(); ++system) {
      const auto& [score, interval, p] = evaluation.systems[system].measures[index];
      const double gain = score - evaluation.systems.front().measures[index].score;
      text += fmt::format(
          "  {:6.2f} ± {:.2f}  {:<33}{}\n", score, margin_of(interval),
          p ? fmt::format("{:+6.2f}  p = {:.4f}  {}", gain, *p, metric.verdict(gain, *p)) : "baseline",
          printable(set.systems[system].name));
    }
  }
  return text +
         "± is a 95% confidence interval. A system is better or worse if the paired bootstrap gives p < "
         "0.05.\n";
}

}  // namespace

std::string evaluation_as_text(const metrics::TestSet& set, const metrics::Evaluation& evaluation,
                               std::size_t worst) {
  std::string text = set.systems.size() == 1 ? one_system(set, evaluation) : several_systems(set, evaluation);
  for (std::size_t system = 0; system < set.systems.size(); ++system) {
    for (const std::size_t line : metrics::worst_lines(set, evaluation.systems[system], worst)) {
      text += fmt::format("\n{}:{}  chrF {:.1f}\n", printable(set.systems[system].name), line + 1,
                          evaluation.systems[system].line_chrfs[line]);
      if (!set.sources.empty()) text += "  source      " + printable(set.sources[line]) + '\n';
      for (const metrics::NamedLines& reference : set.references)
        text += "  reference   " + printable(reference.lines[line]) + '\n';
      text += "  hypothesis  " + printable(set.systems[system].lines[line]) + '\n';
    }
  }
  return text;
}

std::string evaluation_as_json(const metrics::TestSet& set, const metrics::Evaluation& evaluation,
                               std::size_t worst) {
  Json records;
  for (std::size_t index = 0; index < set.systems.size(); ++index) {
    const metrics::SystemScores& system = evaluation.systems[index];
    const Scores& scores = system.scores;
    Json& record = records.emplace_back();
    if (set.systems.size() > 1) record["name"] = set.systems[index].name;
    for (std::size_t metric = 0; metric < evaluation.metrics.size(); ++metric)
      record[evaluation.metrics[metric].key] = system.measures[metric].score;
    for (const metrics::Metric& metric : evaluation.metrics)
      record[metric.key + "_signature"] = metric.signature(set.references.size());
    record["lines"] = scores.lines;
    record["bleu_details"] = {{"precisions", scores.precisions},
                              {"matches", scores.matches},
                              {"totals", scores.totals},
                              {"brevity_penalty", scores.brevity_penalty},
                              {"hypothesis_length", scores.hypothesis_length},
                              {"reference_length", scores.reference_length}};
    for (const auto& [key, interval] : scores.intervals)
      record["intervals"][key] = {{"mean", interval.mean}, {"low", interval.low}, {"high", interval.high}};
    if (index > 0) record["p_values"] = scores.p_values;
    for (const std::size_t line : metrics::worst_lines(set, system, worst)) {
      Json& entry = record["worst"].emplace_back(Json{{"line", line + 1},
                                                      {"chrf", system.line_chrfs[line]},
                                                      {"hypothesis", set.systems[index].lines[line]}});
      for (const metrics::NamedLines& reference : set.references)
        entry["references"].push_back(reference.lines[line]);
      if (!set.sources.empty()) entry["source"] = set.sources[line];
    }
  }
  return dump_json(records.size() == 1 ? records.front() : Json{{"systems", records}}) + '\n';
}

}  // namespace verto::cli
