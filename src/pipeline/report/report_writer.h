#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/held_folder.h"
#include "common/reporter.h"
#include "pipeline/report/event_file.h"
#include "pipeline/report/metric_record.h"
#include "pipeline/report/page.h"

namespace verto::pipeline {

// What a Watcher looks at. All of it outlives the Watcher.
struct ReportedRun {
  const Config& config;  // resolved
  const PlanSummary& plan;
  const data::DataStats& stats;
  const data::PairStore& pairs;
  const data::ValidationText& validation;
  const std::vector<std::string>& translations;           // of its sources, at the latest validation
  const std::optional<training::ValidationResult>& test;  // once the run has finished
  const std::vector<Diagnostic>& reported;                // so far in this process; it only grows
  std::size_t reported_by_checks = 0;                     // how many of those every start would report again
};

// Keeps report.html and tensorboard/ up with metrics.jsonl. It changes nothing that training reads, and what
// it cannot write it warns of, once.
class ReportWriter {
 public:
  // metrics.jsonl has already been cut to the `resumed` state.
  ReportWriter(const ReportedRun& run, const training::TrainingState& resumed, Reporter& reporter);

  // Cheap when nothing was recorded, so it may be called after every step.
  void update(const training::TrainingState& state);
  void finish(const training::TrainingState& state, RunStatus status,
              const std::vector<Diagnostic>& errors = {});

 private:
  using Clock = std::chrono::steady_clock;

  // Returns whether the page is out of date enough to be written.
  bool take_records(const training::TrainingState& state);
  void take_diagnostics(std::int64_t step, bool on_resuming);
  void write_events(const std::function<void(EventFile&)>& write);
  void write_page(const training::TrainingState& state);
  bool attempt(const std::filesystem::path& output, const std::function<void()>& write);

  ReportedRun run_;
  Reporter& reporter_;
  RunFolder names_;
  std::optional<HeldFolder> folder_;
  PageContent content_;
  std::optional<MetricsReader> metrics_;
  std::optional<EventFile> events_;  // given up after a failure, until the next start
  std::vector<std::filesystem::path> warned_of_;
  std::size_t diagnostics_taken_ = 0;
  Clock::time_point page_written_;
};

}  // namespace verto::pipeline
