#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "tokenizer/normalization.h"
#include "translate/markup/rich_text.h"

namespace verto::translate {

// Holds the place of literals in plain text.
inline constexpr std::string_view object_character = "\uFFFC";

// What was taken out of a text, and where.
struct Code {
  enum class Role { object, open, close, mark };

  Role role = Role::mark;
  std::size_t offset = 0;  // for an object, of its character
  RichText content;
};

// Plain text that reads as a sentence should, with its codes set aside in order.
struct MarkedText {
  std::string text;
  std::vector<Code> codes;
};

// `runs` hold no wall. A literal becomes an object where it stands as a word, and otherwise a mark.
MarkedText set_codes_aside(std::span<const Inline> runs);
// The reverse, but for spaces that stood in for gaps.
RichText with_codes(const MarkedText& marked);

MarkedText normalized(MarkedText marked, tokenizer::Normalization form);

// How many significant characters the original had before `offset`, and before any code there.
std::size_t significant_before(const MarkedText& marked, std::size_t offset);

// Cuts a text into consecutive parts. A code at a cut goes with the words that it belongs to.
class MarkedCutter {
 public:
  explicit MarkedCutter(MarkedText whole) : whole_(std::move(whole)) {}

  [[nodiscard]] const std::string& text() const { return whole_.text; }
  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] std::int64_t objects_taken() const { return objects_; }
  // Whether a code that is not taken yet lies at or before `offset`.
  [[nodiscard]] bool has_code_by(std::size_t offset) const {
    return next_ < whole_.codes.size() && whole_.codes[next_].offset <= offset;
  }
  MarkedText take_until(std::size_t end);

 private:
  MarkedText whole_;
  std::size_t position_ = 0;
  std::size_t next_ = 0;  // of the codes
  std::int64_t objects_ = 0;
};

}  // namespace verto::translate
