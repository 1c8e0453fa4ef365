#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include "translate/markup/rich_text.h"

namespace verto::translate {

// A regular expression in ICU's syntax, which is close to Perl's. Immutable.
class Pattern {
 public:
  // Throws Error for a malformed one. `origin` says where it was given.
  explicit Pattern(std::string_view expression, std::string origin = {});

  // The first match from `start` on that is not empty. Throws Error if the search would take very long.
  [[nodiscard]] std::optional<Span> find(std::string_view text, std::size_t start = 0) const;
  // The length of the match that the text starts with, or 0.
  [[nodiscard]] std::size_t length_at_start(std::string_view text) const;

 private:
  struct Compiled;
  [[nodiscard]] std::optional<Span> search(std::string_view text, std::size_t start, bool is_anchored) const;

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace verto::translate
