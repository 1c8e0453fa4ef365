#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/text.h"
#include "pipeline/report/charts.h"
#include "pipeline/report/markup.h"
#include "pipeline/report/page.h"

namespace verto::pipeline {

std::string curves_html(const PageContent& content) {
  using enum LineChart::Scale;
  const History& history = content.history;
  const std::int64_t step = content.state.step;
  const auto best = content.state.best ? std::optional(content.state.best->step) : std::nullopt;
  const auto line = [](std::string name, const Curve& curve, std::string colour, int decimals) {
    return ChartLine{std::move(name), &curve, std::move(colour), format_figure(curve.last_value(), decimals)};
  };
  ChartLine rate = line("latest", history.learning_rate, "blue", 0);
  if (std::isfinite(rate.curve->last_value())) rate.latest = fmt::format("{:.2e}", rate.curve->last_value());

  const std::vector losses{line("training", history.loss, "blue", 3),
                           line("validation", history.valid_loss, "orange", 3)};
  const std::vector scores{line("BLEU", history.bleu, "green", 1), line("chrF", history.chrf, "purple", 1)};
  std::string charts = "<div class=\"two\">\n";
  charts += line_chart_html({"Loss", "nats a token", fitted, losses, step, best});
  charts += line_chart_html(
      {"BLEU and chrF",
       "on " + format_count(content.plan.valid_sets.empty() ? content.plan.valid_pairs
                                                            : content.plan.valid_sets.front().pairs,
                            "validation pair"),
       from_zero, scores, step, best});
  for (const History::Set& set : history.sets) {
    const std::vector own{line("BLEU", set.bleu, "green", 1), line("chrF", set.chrf, "purple", 1)};
    charts += line_chart_html({escape_html(set.name), "BLEU and chrF", from_zero, own, step, best});
  }
  charts += "</div>\n<div class=\"three\">\n";
  charts += line_chart_html({"Learning rate", "", from_zero, {rate}, step});
  charts += line_chart_html(
      {"Speed", "target tokens/s", from_zero, {line("latest", history.speed, "blue", 0)}, step});
  charts += line_chart_html(
      {"Gradient norm", "unclipped", fitted, {line("latest", history.gradient_norm, "blue", 2)}, step});
  const std::int64_t joined = history.loss.records_in_a_point();
  return section_html(
      "Training",
      joined == 1
          ? ""
          : fmt::format("A point is the mean of {} records, and the shade their range", format_count(joined)),
      charts + "</div>\n");
}

std::string validations_html(const PageContent& content) {
  const History& history = content.history;
  if (history.validations == 0) return "";
  std::string table =
      "<div class=\"card scrolls\"><table class=\"numbers\">\n"
      "<tr><th>Step</th><th>Epoch</th><th>Loss</th><th>BLEU</th><th>chrF</th>";
  for (const History::Set& set : history.sets)
    table += fmt::format("<th>{} BLEU</th>", isolated_html(set.name));
  table += "</tr>\n";
  for (const MetricRecord& record : history.latest_validations) {
    const bool is_best = content.state.best && content.state.best->step == record.step;
    table += fmt::format(
        "<tr><td>{}{}</td><td>{}</td><td>{}</td><td>{}</td><td>{}</td>", format_count(record.step),
        is_best ? R"( <span class="badge finished">best</span>)" : "", format_figure(record.epoch, 2),
        format_figure(record.valid_loss, 3), format_figure(record.bleu, 1), format_figure(record.chrf, 1));
    for (const History::Set& set : history.sets) {
      const auto scores = std::ranges::find(record.sets, set.name, &training::SetScores::name);
      table += fmt::format("<td>{}</td>", scores == record.sets.end() ? "" : format_figure(scores->bleu, 1));
    }
    table += "</tr>\n";
  }
  const std::int64_t listed = std::ssize(history.latest_validations);
  return section_html(
      "Validations",
      fmt::format("{}{} chooses the best",
                  listed < history.validations
                      ? fmt::format("The latest {} of {}; ", listed, format_count(history.validations))
                      : "",
                  "<code>valid_metric: " +
                      name_of(content.config.train.valid_metric, training::valid_metric_choices()) +
                      "</code>"),
      table + "</table></div>\n");
}

}  // namespace verto::pipeline
