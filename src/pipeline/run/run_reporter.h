#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/findings.h"
#include "common/reporter.h"
#include "common/safe_write.h"

namespace verto::pipeline {

// Passes everything on, each diagnostic once and no allowed one, and keeps it all in train.log.
class RunReporter : public Reporter {
 public:
  RunReporter(Reporter& console, std::vector<std::string> allowed)
      : console_(console), allowed_(std::move(allowed)) {}

  // What was said before this is written then.
  void open_log(const std::filesystem::path& path);
  void log_only(std::string_view lines);

  void say(std::string_view lines) override;
  void report(const Diagnostic& diagnostic) override;
  void progress(const Progress& progress) override { console_.progress(progress); }
  void end_progress() override { console_.end_progress(); }

  // Throws if any finding is an error, and otherwise reports them.
  void settle(const Findings& findings);

  [[nodiscard]] const std::vector<Diagnostic>& reported() const { return reported_; }

 private:
  Reporter& console_;
  Findings allowed_;
  std::vector<Diagnostic> reported_;
  std::set<std::string> printed_;
  std::string unwritten_;
  std::optional<AppendFile> log_;
};

}  // namespace verto::pipeline
