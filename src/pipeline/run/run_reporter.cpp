#include "pipeline/run/run_reporter.h"

#include <fmt/chrono.h>

#include <chrono>

#include "common/text.h"

namespace verto::pipeline {

void RunReporter::open_log(const std::filesystem::path& path) {
  log_.emplace(path);
}

void RunReporter::log_only(std::string_view lines) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  unwritten_ += fmt::format("{:%FT%TZ} {}\n", now, printable_lines(lines));
  if (!log_) return;
  try {
    log_->append(unwritten_);
    unwritten_.clear();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    // Tried again with the next line. A full disk is reported by the next save, which matters more.
  }
}

void RunReporter::say(std::string_view lines) {
  log_only(lines);
  console_.say(lines);
}

void RunReporter::report(const Diagnostic& diagnostic) {
  const std::string printed = to_string(diagnostic);
  if (allowed_.allows(diagnostic.code) || !printed_.insert(printed).second) return;
  reported_.push_back(diagnostic);
  log_only(printed);
  console_.report(diagnostic);
}

void RunReporter::settle(const Findings& findings) {
  findings.throw_if_errors();
  for (const Diagnostic& diagnostic : findings.all()) report(diagnostic);
}

}  // namespace verto::pipeline
