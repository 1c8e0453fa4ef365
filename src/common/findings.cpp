#include "common/findings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/text.h"

namespace verto {

std::span<const std::string_view> guessing_codes() {
  static constexpr auto codes = std::to_array<std::string_view>({
      "batch-too-small", "bleu-tokenizer",   "learning-rate-high", "many-dropped",      "misaligned",
      "noisy-corpus",    "overfitting",      "pretokenized",       "same-text",         "tag-in-text",
      "tokenized-text",  "unfamiliar-input", "unknown-pieces",     "unlike-base-model", "unrelated-models",
      "unused-column",   "valid-in-train",   "valid-swapped",      "warmup-too-long",
  });
  return codes;
}

void require_guessing_codes(const std::vector<std::string>& codes, const std::string& origin) {
  const std::vector<std::string> known(guessing_codes().begin(), guessing_codes().end());
  Findings findings;
  for (const std::string& code : codes) {
    if (std::ranges::find(known, code) != known.end()) continue;
    const auto near = nearest(code, known);
    findings.add(
        Diagnostic::error("unknown-allow", fmt::format("{} is not a check that guesses", quote(code)))
            .at(origin, "only guesses can be silenced")
            .fixed_by(near ? fmt::format("did you mean {}?", *near)
                           : fmt::format("choose from {}", fmt::join(known, ", "))));
  }
  findings.throw_if_errors();
}

void Findings::add(const Diagnostic& diagnostic) {
  if (allows(diagnostic.code)) return;
  const std::string printed = to_string(diagnostic);
  const auto repeats = [&](const Diagnostic& earlier) {
    return earlier.code == diagnostic.code && to_string(earlier) == printed;
  };
  if (std::ranges::none_of(diagnostics_, repeats)) diagnostics_.push_back(diagnostic);
}

void Findings::add(const std::vector<Diagnostic>& diagnostics) {
  for (const Diagnostic& diagnostic : diagnostics) add(diagnostic);
}

bool Findings::attempt(const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Error& error) {
    if (error.cause() == Cause::system) throw;
    add(error.diagnostics());
    return false;
  }
}

bool Findings::allows(std::string_view code) const {
  return std::ranges::find(allowed_, code) != allowed_.end() &&
         std::ranges::find(guessing_codes(), code) != guessing_codes().end();
}

bool Findings::has_errors() const {
  return std::ranges::any_of(diagnostics_,
                             [](const Diagnostic& found) { return found.severity == Severity::error; });
}

void Findings::throw_if_errors() const {
  if (has_errors()) throw Error(diagnostics_);
}

}  // namespace verto
