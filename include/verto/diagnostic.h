#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

enum class Severity { note, warning, error };

// One side of a disagreement.
struct Evidence {
  std::string origin;  // a file, "file:line", or "file:line section.key"
  std::string fact;    // what is true there
};

// A problem in the user's terms: what disagrees, where each side came from, and what to do.
struct Diagnostic {
  Severity severity = Severity::error;
  std::string code;  // stable, and listed in docs/diagnostics.md
  std::string message;
  std::vector<Evidence> evidence;
  std::string fix;
  std::vector<std::string> fix_settings;  // "section.key=value" overrides that carry out the fix, if any do

  static Diagnostic error(std::string code, std::string message);
  static Diagnostic warning(std::string code, std::string message);
  static Diagnostic note(std::string code, std::string message);

  // Each returns an extended copy, so that a diagnostic reads as one expression.
  [[nodiscard]] Diagnostic at(std::string origin, std::string fact) const;
  [[nodiscard]] Diagnostic fixed_by(std::string advice, std::vector<std::string> settings = {}) const;
};

std::string_view to_string(Severity severity);

// The form printed on a terminal, without a last line feed. Control characters and invalid bytes are escaped.
std::string to_string(const Diagnostic& diagnostic);

// Receives warnings and notes while work goes on.
using DiagnosticSink = std::function<void(const Diagnostic&)>;

// Who can put it right. The command line exits with 2 for `input` and 1 for `system`.
enum class Cause { input, system };

// Stops the work with one or more diagnostics.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic diagnostic, Cause cause = Cause::input);
  explicit Error(std::vector<Diagnostic> diagnostics, Cause cause = Cause::input);

  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;  // shared, so that copying cannot throw
  Cause cause_;
};

}  // namespace verto
