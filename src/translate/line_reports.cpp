#include "translate/line_reports.h"

#include <fmt/format.h>

#include "common/text.h"

namespace verto::translate {
namespace {

constexpr std::int64_t lines_listed = 5;

}  // namespace

LineReports::LineReports(DiagnosticSink sink, const std::vector<std::string>& allowed)
    : sink_(std::move(sink)), allowed_(allowed) {
  require_guessing_codes(allowed, "--allow");
}

void LineReports::add(const Diagnostic& diagnostic) {
  if (allowed_.allows(diagnostic.code)) return;
  has_errors_ = has_errors_ || diagnostic.severity == Severity::error;
  if (!sink_) return;
  Repeats& repeats = by_code_[diagnostic.code];
  repeats.last = diagnostic;
  if (++repeats.count <= lines_listed) sink_(diagnostic);
}

void LineReports::summarize() const {
  for (const auto& [code, repeats] : by_code_) {
    if (repeats.count <= lines_listed) continue;
    Diagnostic summary = repeats.last;
    summary.evidence = {{summary.evidence.front().origin,
                         fmt::format("is the last of {} like this; only the first {} are listed",
                                     format_count(repeats.count, "line"), lines_listed)}};
    sink_(summary);
  }
}

}  // namespace verto::translate
