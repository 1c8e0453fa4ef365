#include "pipeline/report/report_writer.h"

#include <algorithm>
#include <cmath>

#include "common/findings.h"
#include "pipeline/plan/report_files.h"
#include "pipeline/report/events.h"

namespace verto::pipeline {
namespace {

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

ReportWriter::ReportWriter(const ReportedRun& run, const training::TrainingState& resumed, Reporter& reporter)
    : run_(run),
      reporter_(reporter),
      names_(run.config.run_folder()),
      content_{.config = run.config,
               .plan = run.plan,
               .stats = run.stats,
               .lengths = count_lengths(run.pairs),
               .notes = read_notes(names_.report_notes())} {
  content_.notes.cut_after(resumed);
  const Findings allowed(run.config.allow);
  std::erase_if(content_.notes.incidents,
                [&](const Incident& incident) { return allowed.allows(incident.diagnostic.code); });
  take_diagnostics(resumed.step, /*on_resuming=*/resumed.step > 0);

  attempt(names_.report(), [&] {
    folder_.emplace(names_.root);
    metrics_.emplace(names_.metrics());
  });
  attempt(names_.tensorboard(), [&] { events_.emplace(names_.tensorboard()); });
  write_events([&](EventFile& file) { file.write(opening_events(seconds_since_1970() - resumed.seconds)); });
  reporter_.progress({"reading the run's history", std::nullopt, ""});
  take_records(resumed);
  write_events([](EventFile& file) { file.publish(); });
  reporter_.end_progress();
  write_page(resumed);
}

void ReportWriter::update(const training::TrainingState& state) {
  const bool is_due = take_records(state);
  take_diagnostics(state.step, /*on_resuming=*/false);
  if (is_due) write_page(state);
}

void ReportWriter::finish(const training::TrainingState& state, RunStatus status,
                          const std::vector<Diagnostic>& errors) {
  take_records(state);
  content_.status = status;
  content_.test = run_.test;
  content_.diagnostics.insert(content_.diagnostics.begin(), errors.begin(), errors.end());
  write_page(state);
}

bool ReportWriter::take_records(const training::TrainingState& state) {
  bool is_due = false;
  // Records hold no date. They get one as if the run had never paused.
  const double began = seconds_since_1970() - state.seconds;
  const auto take = [&](const MetricRecord& record) {
    content_.history.add(record);
    // Between validations that are hours apart, the curves still move.
    is_due = is_due || record.is_validation || Clock::now() - page_written_ > std::chrono::minutes(1);
    if (record.is_validation && !run_.translations.empty()) {
      content_.notes.add({record.step, choose_samples(run_.validation, run_.translations)},
                         state.best ? state.best->step : 0);
    }
    write_events([&](EventFile& file) {
      const double time = began + (std::isfinite(record.seconds) ? record.seconds : state.seconds);
      const SampleSet* samples = record.is_validation ? content_.notes.samples_at(record.step) : nullptr;
      file.write(scalars_event(record, time) + (samples == nullptr ? "" : samples_event(*samples, time)));
    });
  };
  if (metrics_) attempt(names_.report(), [&] { metrics_->read_new(take); });
  return is_due;
}

void ReportWriter::take_diagnostics(std::int64_t step, bool on_resuming) {
  for (; diagnostics_taken_ < run_.reported.size(); ++diagnostics_taken_) {
    const Diagnostic& diagnostic = run_.reported[diagnostics_taken_];
    if (diagnostic.code == "limit-reached") continue;  // the page's heading says so
    if (diagnostics_taken_ < run_.reported_by_checks || diagnostic.code == "report-not-written") {
      content_.diagnostics.push_back(diagnostic);
    } else {
      content_.notes.add({step, on_resuming, diagnostic});
    }
  }
}

void ReportWriter::write_events(const std::function<void(EventFile&)>& write) {
  if (events_ && !attempt(names_.tensorboard(), [&] { write(*events_); })) events_.reset();
}

void ReportWriter::write_page(const training::TrainingState& state) {
  if (!folder_) return;
  // A folder that was moved is followed: its old name may by now be another run's.
  const auto replace = [&](const std::filesystem::path& name, const auto& write) {
    attempt(name, [&] {
      const std::filesystem::path root = folder_->path();
      const std::filesystem::path path = is_same_file(root, names_.root) ? name : root / name.filename();
      if (const auto foreign = notice_foreign_report_file(path)) {
        reporter_.report(*foreign);
      } else {
        write(path);
      }
    });
    take_diagnostics(state.step, /*on_resuming=*/false);
  };
  take_diagnostics(state.step, /*on_resuming=*/false);
  content_.state = state;
  content_.written = std::time(nullptr);
  replace(names_.report_notes(), [&](const auto& path) { write_notes(path, content_.notes); });
  replace(names_.report(), [&](const auto& path) { write_file(path, page_html(content_)); });
  page_written_ = Clock::now();
}

bool ReportWriter::attempt(const std::filesystem::path& output, const std::function<void()>& write) {
  std::vector<Evidence> reasons;
  try {
    write();
    return true;
  } catch (const Error& error) {
    reasons = error.diagnostics().front().evidence;
  } catch (const std::exception& failure) {
    reasons = {{"cause", failure.what()}};
  }
  if (std::ranges::find(warned_of_, output) == warned_of_.end()) {
    warned_of_.push_back(output);
    reporter_.report(report_not_written(output, std::move(reasons)));
  }
  return false;
}

}  // namespace verto::pipeline
