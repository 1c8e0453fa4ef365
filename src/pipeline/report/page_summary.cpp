#include <fmt/chrono.h>

#include <algorithm>

#include "common/text.h"
#include "pipeline/report/markup.h"
#include "pipeline/report/page.h"
#include "training/schedule.h"
#include "training/verdict.h"
#include "verto/version.h"

namespace verto::pipeline {
namespace {

// Also a class of the style sheet.
std::string status_name(RunStatus status) {
  using enum RunStatus;
  return name_of(status,
                 {{"training", training}, {"finished", finished}, {"stopped", stopped}, {"failed", failed}});
}

std::string warnings_link(const PageContent& content) {
  const auto is_serious = [](const Diagnostic& found) { return found.severity != Severity::note; };
  const std::int64_t count =
      std::ranges::count_if(content.diagnostics, is_serious) +
      std::ranges::count_if(content.notes.incidents, is_serious, &Incident::diagnostic);
  if (count == 0) return "";
  return fmt::format(R"(<a class="badge warning" href="#diagnostics">{}</a>)",
                     format_count(count, "problem"));
}

std::string describe_model(const PageContent& content) {
  const data::DataOptions& data = content.config.data;
  const std::string languages = data.source_language.empty() || data.target_language.empty()
                                    ? ""
                                    : fmt::format("{} → {} · ", isolated_html(data.source_language),
                                                  isolated_html(data.target_language));
  return fmt::format("{}{} · {}", languages, escape_html(content.plan.model),
                     format_count(content.plan.parameters, "parameter"));
}

std::string tile_html(std::string_view name, std::string_view value, std::string_view remark) {
  return fmt::format("<div><dt>{}</dt><dd><b>{}</b>{}</dd></div>\n", name, value, remark);
}

std::string best_tiles(const PageContent& content) {
  const std::optional<training::ValidationResult>& best = content.state.best;
  const std::string which = best ? "best model, step " + format_count(best->step) : "not validated yet";
  const auto tile = [&](std::string_view name, double training::ValidationResult::* score, int decimals) {
    const std::optional<training::ValidationResult>& initial = content.state.initial;
    const std::string before =
        initial ? "<br>before fine-tuning " + format_figure(*initial.*score, decimals) : "";
    return tile_html(name, best ? format_figure(*best.*score, decimals) : "–", which + before);
  };
  std::string tiles = tile("BLEU", &training::ValidationResult::bleu, 1) +
                      tile("chrF", &training::ValidationResult::chrf, 1) +
                      tile("Validation loss", &training::ValidationResult::loss, 3);
  if (const auto& test = content.test) {
    tiles += tile_html("Test BLEU", format_figure(test->bleu, 1),
                       fmt::format("chrF {}, on {}", format_figure(test->chrf, 1),
                                   format_count(content.stats.test_pairs, "pair")));
  }
  return tiles;
}

std::string progress_tiles(const PageContent& content, double fraction) {
  const training::TrainingState& state = content.state;
  const RunLength& length = content.plan.length;
  const bool is_finished = content.status == RunStatus::finished;
  const std::string steps = length.steps && *length.steps > state.step && !is_finished
                                ? "of about " + format_count(*length.steps)
                                : format_count(state.target_tokens_seen, "token");
  const std::string left =
      fraction > 0 && fraction < 1 && !is_finished
          ? fmt::format("up to {} left", format_duration(state.seconds * (1 - fraction) / fraction))
          : "resumes included";
  return tile_html("Step", format_count(state.step), steps) +
         tile_html("Epoch", format_figure(data::epochs_done(state.position, length.pairs_per_epoch), 2),
                   format_count(state.pairs_seen, "pair") + " seen") +
         tile_html("Training time", format_duration(state.seconds), left);
}

}  // namespace

std::string summary_html(const PageContent& content) {
  const std::optional<training::RunProgress> progress =
      training::run_progress(content.config.train, content.state, content.plan.length.pairs_per_epoch);
  const double fraction =
      content.status == RunStatus::finished ? 1 : progress.value_or(training::RunProgress()).fraction;
  const std::string status = status_name(content.status);
  std::string html = fmt::format("<header class=\"{}\">\n", status);
  html += fmt::format("<div class=\"title\"><h1>{}</h1><span class=\"badge\">{}</span>{}</div>\n",
                      isolated_html(content.config.run_dir), status, warnings_link(content));
  html += fmt::format("<p>{}</p>\n{}\n", describe_model(content), progress ? meter_html(fraction) : "");
  html += fmt::format("<div class=\"ends\"><p>Stops {}</p><p>Written {:%F %R} UTC by Verto {}</p></div>\n",
                      escape_html(content.plan.stopping_rule), fmt::gmtime(content.written), version());
  if (const auto verdict =
          content.status == RunStatus::finished ? training::verdict_on(content.state) : std::nullopt)
    html += fmt::format(R"(<p class="card below"><b>Verdict: {}.</b> That is, {}.<br><b>Next:</b> {}.</p>)",
                        verdict->name(), verdict->reason, verdict->advice);
  return html + fmt::format("<dl class=\"tiles\">\n{}{}</dl>\n</header>\n", best_tiles(content),
                            progress_tiles(content, fraction));
}

}  // namespace verto::pipeline
