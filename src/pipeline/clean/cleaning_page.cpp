#include <fmt/format.h>
#include "common/text.h"
#include "pipeline/clean/account.h"
#include "pipeline/report/charts.h"
#include "pipeline/report/markup.h"

namespace verto::pipeline {
namespace {

std::string example_rows(const std::vector<CleaningAccount::Example>& examples, std::string_view label) {
  const auto shown = [](const std::string& text) {
    return escape_html(text.size() <= 1000 ? text : as_text(text.substr(0, 1000)) + "…");
  };
  std::string rows;
  for (const auto& [place, pair, score] : examples) {
    rows += fmt::format(
        R"(<tbody><tr><td title="{}">{}</td><td dir="auto">{}</td><td dir="auto">{}</td></tr></tbody>)"
        "\n",
        escape_html(place),
        label.empty() ? "line " + place.substr(place.rfind(':') + 1)
                      : fmt::format("{} {:+.1f}", label, score),
        shown(pair.source), shown(pair.target));
  }
  return rows;
}

std::string examples_card(std::string_view title, const std::string& rows) {
  return fmt::format(R"(<div class="card below"><h3>{}</h3><table class="texts">{}</table></div>)", title,
                     rows);
}

std::string counts_section(const CleaningAccount& account) {
  std::string rows;
  const auto add = [&](const std::string& name, std::int64_t pairs, std::string_view colour) {
    const double share =
        static_cast<double>(pairs) / static_cast<double>(std::max<std::int64_t>(account.read, 1));
    rows += fmt::format(R"(<tr><td>{}</td><td>{}</td><td>{}</td><td class="bar {}">{}</td></tr>)", name,
                        format_count(pairs), format_share(share), colour, meter_html(share));
  };
  add("Read", account.read, "grey");
  add("Kept", account.kept, "blue");
  for (const auto& [reason, pairs] : account.dropped)
    add(fmt::format("Dropped: <code>{}</code>", reason), pairs, "orange");
  return section_html(
      "Pairs", fmt::format("{0} → {1}.source and {1}.target", isolated_html(account.corpora), account.output),
      fmt::format(R"(<div class="card scrolls"><table class="numbers">{}</table></div>)", rows));
}

}  // namespace

std::string cleaning_html(const std::vector<CleaningAccount>& accounts) {
  constexpr std::array<std::pair<const char*, const char*>, data::scored_faults.size()> titles{
      {{"Wrong language", "How poorly the worse side fits the spelling of its language"},
       {"Not a translation", "The log-odds that the sides are unrelated"},
       {"Truncated", "The log-odds that one side is cut short"}}};
  std::string body =
      "<header><h1>Cleaning</h1><p>dropped.tsv lists every pair that was dropped.</p></header>\n";
  for (const CleaningAccount& account : accounts) {
    body += counts_section(account);
    for (std::size_t index = 0; index < titles.size(); ++index) {
      const CleaningAccount::Scores& scores = account.scores[index];
      const std::vector kept(scores.nearest[0].rbegin(), scores.nearest[0].rend());
      body += section_html(titles[index].first, "",
                           threshold_histogram_html("Scores", titles[index].second, scores.bars,
                                                    CleaningAccount::Scores::bar_width) +
                               examples_card("Nearest to the threshold",
                                             example_rows(kept, "kept") +
                                                 example_rows(scores.nearest[1], "<mark>dropped</mark>")));
    }
    std::string cards;
    for (const auto& [reason, examples] : account.first_dropped)
      cards += examples_card("<code>" + reason + "</code>", example_rows(examples, ""));
    if (!cards.empty()) body += section_html("The first pairs dropped", "By reason", cards);
  }
  return document_html("Cleaning", body);
}

}  // namespace verto::pipeline
