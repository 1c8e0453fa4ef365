#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "data/shards/stats.h"
#include "pipeline/config/config.h"
#include "pipeline/plan/summary.h"
#include "pipeline/report/curve.h"
#include "pipeline/report/length_counts.h"
#include "pipeline/report/notes.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

enum class RunStatus { training, finished, stopped, failed };

// All that report.html shows.
struct PageContent {
  Config config;  // resolved
  PlanSummary plan;
  data::DataStats stats;
  LengthCounts lengths;

  RunStatus status = RunStatus::training;
  std::time_t written = 0;
  training::TrainingState state;
  std::optional<training::ValidationResult> test;
  History history;
  RunNotes notes;
  std::vector<Diagnostic> diagnostics;  // of this start alone: its checks, and what ended it
};

// One file that loads nothing and runs nothing.
std::string page_html(const PageContent& content);

// Its parts, in order.
std::string summary_html(const PageContent& content);
std::string curves_html(const PageContent& content);
std::string corpus_html(const PageContent& content);
std::string diagnostics_html(const PageContent& content);
std::string samples_html(const PageContent& content);
std::string validations_html(const PageContent& content);
std::string settings_html(const PageContent& content);

}  // namespace verto::pipeline
