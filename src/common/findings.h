#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "verto/diagnostic.h"

namespace verto {

// Codes of the checks that guess. Only these can be silenced, by `allow:` or `--allow`.
std::span<const std::string_view> guessing_codes();

// Throws unless every code is a guessing check. `origin` says where the list was given.
void require_guessing_codes(const std::vector<std::string>& codes, const std::string& origin);

// Gathers diagnostics so that one pass can report every problem. Drops allowed guesses and exact repeats.
class Findings {
 public:
  Findings() = default;
  explicit Findings(std::vector<std::string> allowed) : allowed_(std::move(allowed)) {}

  void add(const Diagnostic& diagnostic);
  void add(const std::vector<Diagnostic>& diagnostics);

  // Runs `step`, and keeps what it refuses as findings. Returns whether it finished.
  bool attempt(const std::function<void()>& step);

  [[nodiscard]] bool allows(std::string_view code) const;
  [[nodiscard]] bool has_errors() const;
  [[nodiscard]] const std::vector<Diagnostic>& all() const { return diagnostics_; }

  // Throws every finding, warnings included, if any is an error.
  void throw_if_errors() const;

 private:
  std::vector<std::string> allowed_;
  std::vector<Diagnostic> diagnostics_;
};

}  // namespace verto
