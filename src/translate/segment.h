#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "common/tokens.h"
#include "translate/aids/glossary.h"
#include "translate/markup/marked_text.h"
#include "translate/markup/numbers.h"

namespace verto::translate {

// A stretch of a line: a sentence for the model, or text that is copied.
struct Segment {
  MarkedText source;
  TokenIds ids;                   // without markers; empty for copied text
  bool follows_sentence = false;  // it is set off from the last segment as the target's script asks
  bool is_in_capitals = false;
  std::optional<std::string> remembered;  // the memory's translation

  // What the translation must hold. Ranges are of `source.text`.
  std::vector<std::string> stand_ins;  // the word that the model is given for each object
  std::vector<Number> numbers;
  std::vector<TermUse> terms;
  std::vector<Span> pieces;  // [ids]; empty if nothing can need an alignment
};

struct SourceLine {
  std::vector<Segment> segments;  // none for a blank line
  std::string tag;                // the one of the model's that the line starts with
  std::string target_language;    // likewise, if that stands for one of its languages
  std::int64_t pieces = 0;
  std::int64_t bytes = 0;  // that those pieces stand for
  bool is_protected = false;
  bool keeps_line_breaks = false;
  std::map<std::string, std::string> references;  // how the line writes these characters, such as &amp;
  std::vector<Span> places;                       // of its significant characters, if an alignment is wanted
};

}  // namespace verto::translate
