#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace verto::translate {

// A range of a text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] std::string_view of(std::string_view text) const { return text.substr(begin, size()); }
  [[nodiscard]] bool overlaps(Span other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Span&) const = default;
};

// A stretch of running text. All but `text` come out of translation as they went in, once each.
struct Inline {
  enum class Kind {
    text,
    literal,  // stands for a word, as a placeholder or an address does
    open,     // with its close, encloses the same words before and after
    close,
    mark,        // has a place, but is no part of the sentence
    gap,         // a mark that also parts words
    wall,        // no sentence crosses it
    line_break,  // a gap before a small letter, and otherwise a wall
  };

  Kind kind = Kind::text;
  std::string text;
  // Set for a document's own markup, which has no text: a number that only the document can read.
  std::int32_t markup = -1;
  std::string name;        // by which an open and a close find each other, and one %s is told from the next
  std::string written;     // the character reference that the text was given as, if any
  bool continues = false;  // it is part of the one before, as markup within a placeholder is

  // In a translation only.
  Span origin;               // the source's word, counted in significant characters; empty if not known
  bool takes_space = false;  // the space that follows stood in for this

  [[nodiscard]] bool is_content() const { return kind == Kind::text || kind == Kind::literal; }
  [[nodiscard]] bool is_markup() const { return markup >= 0; }
  // A document's own markup is a space if it parts words, and otherwise nothing.
  [[nodiscard]] std::string_view spelling() const {
    if (is_markup()) return kind == Kind::gap || kind == Kind::wall || kind == Kind::line_break ? " " : "";
    return written.empty() ? text : written;
  }
};

using RichText = std::vector<Inline>;

// Tags that are nested deeper become marks.
inline constexpr std::size_t max_nesting = 256;

// Adds to the last stretch of text, if that is plain.
void append_text(RichText& runs, std::string_view text);

std::string spelling_of(const RichText& runs);

// Decides what each line break is, and leaves opens and closes well nested. Those without a partner become
// marks, and tags within the text give way to a document's own.
void settle_kinds(RichText& runs);

// Text in which layout counts, as in a message or a cell: blank lines, tabs and runs of spaces that line up
// columns become walls.
RichText with_layout(std::string_view text);

// Whether normalization and a change of case keep the character, as one: it is no space, accent or control.
bool is_significant(std::int32_t character);
std::size_t count_significant(std::string_view text);
// For each of them, its range among the code points of spelling_of(runs).
std::vector<Span> significant_places(const RichText& runs);

}  // namespace verto::translate
