#include "verto/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace verto {
namespace {

std::string join_printed(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!text.empty()) text += '\n';
    text += to_string(diagnostic);
  }
  return text;
}

}  // namespace

Diagnostic Diagnostic::error(std::string code, std::string message) {
  return {.severity = Severity::error, .code = std::move(code), .message = std::move(message)};
}

Diagnostic Diagnostic::warning(std::string code, std::string message) {
  return {.severity = Severity::warning, .code = std::move(code), .message = std::move(message)};
}

Diagnostic Diagnostic::note(std::string code, std::string message) {
  return {.severity = Severity::note, .code = std::move(code), .message = std::move(message)};
}

Diagnostic Diagnostic::at(std::string origin, std::string fact) const {
  Diagnostic extended = *this;
  extended.evidence.push_back({std::move(origin), std::move(fact)});
  return extended;
}

Diagnostic Diagnostic::fixed_by(std::string advice, std::vector<std::string> settings) const {
  Diagnostic extended = *this;
  extended.fix = std::move(advice);
  extended.fix_settings = std::move(settings);
  return extended;
}

std::string_view to_string(Severity severity) {
  switch (severity) {
    case Severity::note:
      return "note";
    case Severity::warning:
      return "warning";
    case Severity::error:
      break;
  }
  return "error";
}

std::string to_string(const Diagnostic& diagnostic) {
  std::string text = fmt::format("{}[{}]: {}", to_string(diagnostic.severity), diagnostic.code,
                                 printable(diagnostic.message));
  std::size_t origin_width = 0;
  for (const Evidence& side : diagnostic.evidence) origin_width = std::max(origin_width, side.origin.size());
  for (const Evidence& side : diagnostic.evidence) {
    text += fmt::format("\n  {:<{}}   {}", printable(side.origin), origin_width, printable(side.fact));
  }
  if (!diagnostic.fix.empty()) text += "\n  fix: " + printable(diagnostic.fix);
  return text;
}

Error::Error(Diagnostic diagnostic, Cause cause) : Error(std::vector{std::move(diagnostic)}, cause) {}

Error::Error(std::vector<Diagnostic> diagnostics, Cause cause)
    : std::runtime_error(join_printed(diagnostics)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(diagnostics))),
      cause_(cause) {}

}  // namespace verto
