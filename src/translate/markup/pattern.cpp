#include "translate/markup/pattern.h"

#include <fmt/format.h>
#include <unicode/regex.h>
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto::translate {

struct Pattern::Compiled {
  std::unique_ptr<icu::RegexPattern> pattern;
  Evidence given;
};

Pattern::Pattern(std::string_view expression, std::string origin) {
  UErrorCode status = U_ZERO_ERROR;
  UParseError place{};
  Compiled compiled{std::unique_ptr<icu::RegexPattern>(
                        icu::RegexPattern::compile(icu::UnicodeString::fromUTF8(expression), place, status)),
                    {std::move(origin), "is " + quote(expression)}};
  if (U_FAILURE(status) != 0) {
    throw Error(
        Diagnostic::error("bad-value", "a regular expression is malformed")
            .at(compiled.given.origin,
                fmt::format("{}: {} at character {}", compiled.given.fact, u_errorName(status), place.offset))
            .fixed_by("put a backslash before each of \\ ^ $ . | ? * + ( ) [ ] { } that stands for itself"));
  }
  compiled_ = std::make_shared<const Compiled>(std::move(compiled));
}

std::optional<Span> Pattern::find(std::string_view text, std::size_t start) const {
  return search(text, start, false);
}

std::size_t Pattern::length_at_start(std::string_view text) const {
  return search(text, 0, true).value_or(Span()).end;
}

std::optional<Span> Pattern::search(std::string_view text, std::size_t start, bool is_anchored) const {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), std::ssize(text), &status));
  const std::unique_ptr<icu::RegexMatcher> matcher(compiled_->pattern->matcher(status));
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  matcher->reset(view.getAlias());
  // In ICU's steps, which do not depend on the machine: some seconds.
  constexpr std::int32_t most_steps = 20'000;
  matcher->setTimeLimit(most_steps, status);

  bool is_found = (is_anchored ? matcher->lookingAt(status)
                               : matcher->find(static_cast<std::int64_t>(start), status)) != 0;
  while (is_found && !is_anchored && matcher->start64(status) == matcher->end64(status))
    is_found = matcher->find(status) != 0;
  if (U_FAILURE(status) != 0) {
    throw Error(Diagnostic::error("bad-value", "a regular expression takes too long to match")
                    .at(compiled_->given.origin, compiled_->given.fact)
                    .at("the text", quote(text))
                    .fixed_by("avoid a repeat within a repeat, such as (a+)+"));
  }
  if (!is_found) return std::nullopt;
  return Span{static_cast<std::size_t>(matcher->start64(status)),
              static_cast<std::size_t>(matcher->end64(status))};
}

}  // namespace verto::translate
