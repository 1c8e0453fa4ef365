#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "pipeline/plan/coverage.h"
#include "pipeline/report/charts.h"
#include "pipeline/report/markup.h"
#include "pipeline/report/page.h"
#include "training/schedule.h"

namespace verto::pipeline {
namespace {

double share_of(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
}

std::string pairs_card(const data::DataStats& stats) {
  const std::int64_t kept = stats.kept().pairs;
  const std::int64_t read = kept + stats.dropped_pairs() + stats.held_out;
  std::string rows;
  const auto add = [&](const std::string& name, std::int64_t pairs, std::string_view colour) {
    rows += fmt::format("<tr><td>{}</td><td>{}</td><td>{}</td><td class=\"bar {}\">{}</td></tr>\n", name,
                        format_count(pairs), format_share(share_of(pairs, read)), colour,
                        meter_html(share_of(pairs, read)));
  };
  add("Read", read, "grey");
  add("Kept", kept, "blue");
  if (stats.held_out > 0) add("Held out to validate", stats.held_out, "green");
  if (stats.dropped_pairs() == 0) add("Dropped", 0, "orange");
  for (const auto& [reason, pairs] : stats.dropped) {
    if (pairs > 0) add(fmt::format("Dropped: <code>{}</code>", escape_html(reason)), pairs, "orange");
  }
  return fmt::format(
      "<div class=\"card scrolls\"><h3>Pairs</h3><table class=\"numbers\">\n{}</table></div>\n", rows);
}

std::string corpora_card(const PlanSummary& plan, double epochs) {
  constexpr std::size_t most_listed = 50;
  std::string items;
  for (std::size_t index = 0; index < std::min(plan.corpora.size(), most_listed); ++index) {
    const CorpusShare& corpus = plan.corpora[index];
    const double seen = corpus.pairs == 0 ? 0 : share_seen(epochs, corpus.repeat);
    const double passes = epochs * corpus.repeat;
    items += fmt::format(
        "<li>{}{}<div class=\"ends\"><p>{}{}, {} of an epoch</p><p><b>{} seen</b>{}</p></div></li>\n",
        isolated_html(corpus.name), meter_html(seen), format_count(corpus.pairs, "pair"),
        corpus.repeat == 1 ? "" : fmt::format(" × {}", corpus.repeat), format_share(corpus.share),
        format_share(seen),
        seen == 1 && passes >= 1.05 ? fmt::format(", {} times", format_figure(passes, 1)) : "");
  }
  if (plan.corpora.size() > most_listed)
    items += fmt::format("<li>and {} more</li>\n", plan.corpora.size() - most_listed);
  return fmt::format("<div class=\"card\"><h3>Coverage</h3><ul class=\"corpora\">\n{}</ul></div>\n", items);
}

std::string describe_percentiles(const data::LengthStats& lengths) {
  return fmt::format("median <b>{}</b> · 90% up to <b>{}</b> · 99% up to <b>{}</b> · longest <b>{}</b>",
                     lengths.median, lengths.percentile_90, lengths.percentile_99, lengths.longest);
}

}  // namespace

std::string corpus_html(const PageContent& content) {
  const PlanSummary& plan = content.plan;
  const data::LengthStats& source = content.stats.source_lengths;
  const data::LengthStats& target = content.stats.target_lengths;
  // One scale for both sides, which a few very long sentences must not stretch.
  const std::int64_t cut = std::min(std::max(source.longest, target.longest),
                                    2 * std::max(source.percentile_99, target.percentile_99));
  const std::string sampled =
      content.lengths.pairs < plan.pairs_kept
          ? ". Bars are from a sample of " + format_count(content.lengths.pairs, "pair")
          : "";
  const std::string vocabulary =
      plan.has_joint_tokenizer
          ? format_count(plan.target_vocab) + " pieces for both languages"
          : fmt::format("{} source and {} target pieces", format_count(plan.source_vocab),
                        format_count(plan.target_vocab));
  return section_html(
      "Corpus",
      fmt::format("One epoch takes {}. {}{}", format_count(plan.length.steps_per_epoch, "step"), vocabulary,
                  sampled),
      fmt::format(
          "<div class=\"two\">\n{}{}{}{}</div>\n", pairs_card(content.stats),
          corpora_card(plan, data::epochs_done(content.state.position, plan.length.pairs_per_epoch)),
          histogram_html("Source lengths", describe_percentiles(source), content.lengths.source, cut, "blue"),
          histogram_html("Target lengths", describe_percentiles(target), content.lengths.target, cut,
                         "blue")));
}

}  // namespace verto::pipeline
