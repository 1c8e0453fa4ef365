#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/model_folder.h"
#include "translate/length_limits.h"
#include "translate/sentence_splitter.h"
#include "verto/translator.h"

namespace verto::translate {

// A stretch of a line: a sentence for the model, or text that is copied.
struct Segment {
  TokenIds ids;  // without markers; empty for copied text
  std::string copied;
  bool is_in_capitals = false;
  bool follows_sentence = false;  // it is set off from the last segment as the target's script asks
};

struct SourceLine {
  std::vector<Segment> segments;  // none for a blank line
  std::string tag;                // the one of the model's that the line starts with
  std::int64_t pieces = 0;
  std::int64_t bytes = 0;  // that those pieces stand for
};

// Brings a line into the shape that a model was trained on: normalized, in familiar case, one sentence at a
// time, and without what has nothing to translate. Immutable.
class FrontEnd {
 public:
  FrontEnd(tokenizer::Tokenizer tokenizer, const model::ModelInfo& info);

  // `line` is valid UTF-8. No visible text is left out.
  [[nodiscard]] SourceLine read(std::string_view line, Split split) const;

  // A line as training would have had it: normalized, and otherwise as it is. It has one segment.
  [[nodiscard]] SourceLine read_as_written(std::string_view line) const;

 private:
  std::string take_tag(std::string_view& text, SourceLine& line) const;
  void add_cell(std::string_view cell, Split split, const std::string& opening, SourceLine& line) const;
  void add_sentence(std::string_view sentence, Split split, const std::string& opening, bool follows_sentence,
                    SourceLine& line) const;
  [[nodiscard]] std::int64_t best_cut(std::span<const TokenId> ids) const;
  [[nodiscard]] int cut_quality(TokenId before, TokenId after) const;

  tokenizer::Tokenizer tokenizer_;
  model::ModelInfo info_;
  LengthLimits limits_;
  SentenceSplitter splitter_;
};

}  // namespace verto::translate
