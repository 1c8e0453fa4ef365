#include "pipeline/report/comparison_page.h"

#include <fmt/format.h>
#include <algorithm>
#include <numeric>
#include "common/text.h"
#include "pipeline/report/markup.h"

namespace verto::pipeline {
namespace {

constexpr std::size_t most_lines_compared = 1000;

// Words and what lies between them, or characters for a script without spaces. Together they are the line.
std::vector<std::string_view> compared_parts(std::string_view line, bool by_character) {
  std::vector<std::string_view> parts;
  bool is_in_word = false;
  for (const std::string_view character : characters_of(line)) {
    const bool is_letter = !by_character && (character.size() > 1 ||
                                             std::isalnum(static_cast<unsigned char>(character[0])) != 0);
    if (is_letter && is_in_word) {
      parts.back() = {parts.back().data(), parts.back().size() + character.size()};
    } else {
      parts.push_back(character);
    }
    is_in_word = is_letter;
  }
  return parts;
}

// Marks what is outside the longest common subsequence.
std::string with_differences(std::string_view line, std::string_view other, bool by_character) {
  const std::vector<std::string_view> ours = compared_parts(line, by_character);
  std::vector<std::string_view> theirs = compared_parts(other, by_character);
  std::erase(theirs, " ");
  if (ours.size() * theirs.size() > 1'000'000) return escape_html(line);
  std::vector common(ours.size() + 1, std::vector<int>(theirs.size() + 1));  // of what follows each place
  for (std::size_t i = ours.size(); i-- > 0;) {
    for (std::size_t j = theirs.size(); j-- > 0;)
      common[i][j] =
          ours[i] == theirs[j] ? common[i + 1][j + 1] + 1 : std::max(common[i + 1][j], common[i][j + 1]);
  }
  std::string html;
  for (std::size_t i = 0, j = 0; i < ours.size(); ++i) {
    while (j < theirs.size() && ours[i] != theirs[j] && common[i][j + 1] > common[i + 1][j]) ++j;
    const bool is_shared = j < theirs.size() && ours[i] == theirs[j];
    j += is_shared ? 1 : 0;
    html += is_shared || ours[i] == " " ? escape_html(ours[i]) : "<mark>" + escape_html(ours[i]) + "</mark>";
  }
  return html;
}

std::string score_table(const metrics::TestSet& set, const metrics::Evaluation& evaluation) {
  std::string html = "<tr><th>System</th>";
  std::string signatures;
  for (const metrics::Metric& metric : evaluation.metrics) {
    html += fmt::format("<th>{}{}</th>", metric.name, metric.is_error_rate ? ", lower is better" : "");
    signatures +=
        fmt::format("<small>{} {}</small><br>\n", metric.name, metric.signature(set.references.size()));
  }
  for (std::size_t system = 0; system < set.systems.size(); ++system) {
    html += fmt::format("</tr>\n<tr><td>{}</td>", isolated_html(set.systems[system].name));
    for (std::size_t index = 0; index < evaluation.metrics.size(); ++index) {
      const auto& [score, interval, p] = evaluation.systems[system].measures[index];
      const double gain = score - evaluation.systems.front().measures[index].score;
      html += fmt::format("<td><b>{:.2f}</b> ± {:.2f}{}</td>", score, (interval.high - interval.low) / 2,
                          p ? fmt::format("<br><small>{:+.2f}, p = {:.3f}: {}</small>", gain, *p,
                                          evaluation.metrics[index].verdict(gain, *p))
                            : "");
    }
  }
  return section_html(
      "Scores",
      set.systems.size() > 1 ? "95% confidence intervals, and the paired bootstrap against the first system"
                             : "95% confidence intervals",
      fmt::format(
          R"(<div class="card scrolls"><table class="numbers">{}</tr></table><p class="below">{}</p></div>)",
          html, signatures));
}

std::string line_rows(const metrics::TestSet& set, const metrics::Evaluation& evaluation, std::size_t line) {
  const std::size_t systems = set.systems.size();
  const bool by_character = evaluation.tokenizer == metrics::BleuTokenizer::chinese ||
                            evaluation.tokenizer == metrics::BleuTokenizer::characters;
  std::string html = "<tbody>";
  const auto add = [&](std::string_view name, const std::string& text) {
    html += fmt::format(R"(<tr><td>{}</td><td colspan="{}" dir="auto">{}</td></tr>)", name, systems,
                        escape_html(text));
  };
  if (!set.sources.empty()) add("Source", set.sources[line]);
  for (const metrics::NamedLines& reference : set.references) add("Reference", reference.lines[line]);
  html += fmt::format("<tr><td>Line {}</td>", line + 1);
  for (std::size_t system = 0; system < systems; ++system) {
    const metrics::NamedLines& other =
        systems == 1 ? set.references.front() : set.systems[system == 0 ? 1 : 0];
    html += fmt::format(R"(<td dir="auto">{}<br><small>chrF {:.1f}</small></td>)",
                        with_differences(set.systems[system].lines[line], other.lines[line], by_character),
                        evaluation.systems[system].line_chrfs[line]);
  }
  return html + "</tr></tbody>\n";
}

}  // namespace

std::string comparison_html(const metrics::TestSet& set, const metrics::Evaluation& evaluation) {
  const std::size_t all = set.systems.front().lines.size();
  std::vector<std::size_t> lines = metrics::worst_lines(set, evaluation.systems.front(), all);
  std::ranges::stable_sort(lines, std::greater(), [&](std::size_t line) {
    const auto [least, most] = std::ranges::minmax_element(
        evaluation.systems, {}, [&](const auto& system) { return system.line_chrfs[line]; });
    return most->line_chrfs[line] - least->line_chrfs[line];
  });
  lines.resize(std::min(lines.size(), most_lines_compared));
  std::string table = "<tbody><tr><th></th>";
  for (const metrics::NamedLines& system : set.systems)
    table += fmt::format("<th>{}</th>", isolated_html(system.name));
  table += "</tr></tbody>\n";
  for (const std::size_t line : lines) table += line_rows(set, evaluation, line);
  const std::string order = set.systems.size() == 1
                                ? "the lowest chrF first. Marks show what differs from the reference"
                                : "the widest gap in chrF first. Marks show what differs from the first "
                                  "system, and in that from the second";
  return document_html(
      "Evaluation",
      "<header><h1>Evaluation</h1></header>\n" + score_table(set, evaluation) +
          section_html("Lines",
                       fmt::format("{} of {}, {}", format_count(std::ssize(lines)),
                                   format_count(static_cast<std::int64_t>(all)), order),
                       fmt::format(R"(<div class="card"><table class="texts">{}</table></div>)", table)));
}

}  // namespace verto::pipeline
