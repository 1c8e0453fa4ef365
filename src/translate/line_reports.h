#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/findings.h"
#include "verto/diagnostic.h"

namespace verto {

// Passes on warnings and notes about lines: the first few of each code, and then only a count of the rest.
class LineReports {
 public:
  // Silent without a sink. Throws Error unless every allowed code is a guessing check.
  explicit LineReports(DiagnosticSink sink = {}, const std::vector<std::string>& allowed = {});

  [[nodiscard]] bool allows(std::string_view code) const { return allowed_.allows(code); }

  // The diagnostic's first piece of evidence names the line.
  void add(const Diagnostic& diagnostic);
  void summarize() const;

 private:
  struct Repeats {
    std::int64_t count = 0;
    Diagnostic last;
  };

  DiagnosticSink sink_;
  Findings allowed_;
  std::map<std::string, Repeats> by_code_;
};

}  // namespace verto
