#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "common/text.h"
#include "pipeline/report/markup.h"
#include "pipeline/report/page.h"

namespace verto::pipeline {
namespace {

std::string diagnostic_html(const Diagnostic& diagnostic, std::string_view moment) {
  std::string html = fmt::format(
      R"(<li class="card {0}"><div class="title"><span class="badge {0}">{0}</span><code>{1}</code><small>{2}</small></div>)"
      "<p>{3}</p><dl class=\"facts\">",
      to_string(diagnostic.severity), escape_html(diagnostic.code), moment, escape_html(diagnostic.message));
  for (const Evidence& side : diagnostic.evidence) {
    html += fmt::format("<dt>{}</dt><dd>{}</dd>", isolated_html(side.origin), escape_html(side.fact));
  }
  if (!diagnostic.fix.empty()) html += fmt::format("<dt>Fix</dt><dd>{}</dd>", escape_html(diagnostic.fix));
  return html + "</dl></li>\n";
}

// Incidents that say the same, as one with the evidence of all.
struct Series {
  Diagnostic diagnostic;
  const Incident* latest = nullptr;
  std::int64_t count = 1;
};

// Newest first.
std::vector<Series> in_series(const std::vector<Incident>& incidents) {
  std::vector<Series> all;
  for (const Incident& incident : incidents | std::views::reverse) {
    const Diagnostic& diagnostic = incident.diagnostic;
    const auto alike = std::ranges::find_if(all, [&](const Series& series) {
      return series.diagnostic.code == diagnostic.code && series.diagnostic.message == diagnostic.message;
    });
    if (alike == all.end()) {
      all.push_back({diagnostic, &incident});
    } else {
      std::ranges::copy(diagnostic.evidence, std::back_inserter(alike->diagnostic.evidence));
      ++alike->count;
    }
  }
  return all;
}

std::string describe_moment(const Series& series) {
  std::string latest = fmt::format("{}at step {}", series.latest->on_resuming ? "on resuming " : "",
                                   format_count(series.latest->step));
  if (series.count == 1) return latest;
  return fmt::format("{} times{}, last {}", series.count,
                     series.count >= RunNotes::most_incidents_of_a_code ? " or more" : "", latest);
}

// Each sentence takes its direction from its own first letter, and its glyphs from its language.
std::string sentence_html(std::string_view name, std::string_view kind, const std::string& text,
                          const std::string& language) {
  return fmt::format(R"(<dt>{}</dt><dd class="{}" dir="auto" lang="{}">{}</dd>)", name, kind,
                     escape_html(language), escape_html(text));
}

// The best model's samples, unless they are the latest or are of other validation pairs.
const SampleSet* earlier_best(const PageContent& content, const SampleSet& latest) {
  const SampleSet* best = content.state.best ? content.notes.samples_at(content.state.best->step) : nullptr;
  const auto source = &SampleTranslation::source;
  return best != nullptr && best != &latest &&
                 std::ranges::equal(best->samples, latest.samples, {}, source, source)
             ? best
             : nullptr;
}

}  // namespace

std::string diagnostics_html(const PageContent& content) {
  std::string items;
  for (const Diagnostic& diagnostic : content.diagnostics) items += diagnostic_html(diagnostic, "");
  for (const Series& series : in_series(content.notes.incidents)) {
    items += diagnostic_html(series.diagnostic, describe_moment(series));
  }
  if (items.empty())
    items = "<li class=\"card\">The checks found nothing, and training has raised nothing.</li>\n";
  return section_html("Diagnostics", "", fmt::format("<ul id=\"diagnostics\">\n{}</ul>\n", items));
}

std::string samples_html(const PageContent& content) {
  constexpr std::string_view title = "Sample translations";
  if (content.notes.sample_sets.empty())
    return section_html(title, "", "<div class=\"card\">They come with the next validation.</div>\n");
  const data::DataOptions& data = content.config.data;
  const SampleSet& latest = content.notes.sample_sets.back();
  const SampleSet* best = earlier_best(content, latest);
  std::string html = "<div class=\"card samples\">\n";
  for (std::size_t index = 0; index < latest.samples.size(); ++index) {
    const SampleTranslation& sample = latest.samples[index];
    html += "<dl class=\"facts\">" + sentence_html("Source", "source", sample.source, data.source_language);
    html += sentence_html("Reference", "reference", sample.reference, data.target_language);
    html += sentence_html("Output", "output", sample.output, data.target_language);
    if (best != nullptr)
      html += sentence_html("Best", "output", best->samples[index].output, data.target_language);
    html += "</dl>\n";
  }
  return section_html(
      title,
      fmt::format("From the validation at step {}{}", format_count(latest.step),
                  best == nullptr ? "" : "; the best model is of step " + format_count(best->step)),
      html + "</div>\n");
}

std::string settings_html(const PageContent& content) {
  std::map<std::string, std::string> sections;
  for (const auto& [key, value] : settings_of(content.config)) {
    const std::size_t dot = key.find('.');
    const bool is_top = dot == std::string::npos;
    sections[is_top ? "" : key.substr(0, dot)] += fmt::format(
        "<dt>{}</dt><dd>{}</dd>\n", escape_html(is_top ? key : key.substr(dot + 1)), isolated_html(value));
  }
  std::string html = "<div class=\"settings\">\n";
  for (const auto& [name, rows] : sections) {
    html += fmt::format("<div class=\"card\"><h3>{}</h3><dl class=\"facts\">\n{}</dl></div>\n",
                        name.empty() ? "run" : name, rows);
  }
  return section_html("Settings", "As resolved at the latest start", html + "</div>\n");
}

}  // namespace verto::pipeline
