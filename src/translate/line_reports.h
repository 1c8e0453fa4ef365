#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/findings.h"
#include "verto/diagnostic.h"

namespace verto::translate {

// Passes on diagnostics about lines: the first few of each code, and then only a count of the rest.
class LineReports {
 public:
  // Silent without a sink. Throws Error unless every allowed code is a guessing check.
  explicit LineReports(DiagnosticSink sink = {}, const std::vector<std::string>& allowed = {});

  // The diagnostic's first piece of evidence names the line.
  void add(const Diagnostic& diagnostic);
  void summarize() const;

  [[nodiscard]] bool has_errors() const { return has_errors_; }

 private:
  struct Repeats {
    std::int64_t count = 0;
    Diagnostic last;
  };

  DiagnosticSink sink_;
  Findings allowed_;
  std::map<std::string, Repeats> by_code_;
  bool has_errors_ = false;
};

}  // namespace verto::translate
