#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "translate/markup/pattern.h"
#include "translate/markup/rich_text.h"

namespace verto::translate {

// Whether a model's tokenizers have a piece for this character.
using CanSpell = std::function<bool(std::string_view)>;

// Finds in text what must come through translation untouched: placeholders, tags, addresses, code, emoji, and
// whatever the user's expressions match. Immutable.
class Protector {
 public:
  // Throws Error for a malformed expression.
  explicit Protector(std::span<const std::string> expressions = {});

  // The same spelling, with those parts as stretches of their own, and with character references read. Given
  // `can_spell`, so is each sign that the model would lose. Their kinds are not settled yet.
  [[nodiscard]] RichText protect(const RichText& runs, const CanSpell& can_spell = {}) const;

 private:
  std::vector<Pattern> patterns_;
};

// Whether it takes the next argument, as %s and {} do, so that the order of such placeholders must stay.
bool is_unnumbered(const Inline& run);

}  // namespace verto::translate
