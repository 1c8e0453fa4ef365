#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include "model/model_folder.h"
#include "tokenizer/tokenizer.h"
#include "translate/aids/aids.h"
#include "translate/length_limits.h"
#include "translate/segment.h"
#include "translate/sentence_splitter.h"
#include "verto/translator.h"

namespace verto::translate {

// Brings a line into the shape that a model was trained on: normalized, in familiar case, one sentence at a
// time, and without markup or what has nothing to translate.
class FrontEnd {
 public:
  FrontEnd(tokenizer::TokenizerPair tokenizers, const model::ModelInfo& info,
           std::shared_ptr<const Aids> aids = std::make_shared<const Aids>());

  // `line` is valid UTF-8. No visible text is left out. Unless `may_protect`, the model sees all of it.
  [[nodiscard]] SourceLine read(std::string_view line, Split split, bool may_protect = true) const;
  // The same for a passage of a document.
  [[nodiscard]] SourceLine read(const RichText& passage, Split split) const;
  // A line as training would have had it: normalized, and otherwise as it is. It has one segment.
  [[nodiscard]] SourceLine read_as_written(std::string_view line) const;

  void use(std::shared_ptr<const Aids> aids) { aids_ = std::move(aids); }

  [[nodiscard]] const std::shared_ptr<const Aids>& aids() const { return aids_; }
  [[nodiscard]] const NumberRules& number_rules() const { return number_rules_; }

 private:
  // What holds for all parts of a line.
  struct Reading {
    Split split;
    std::string opening;
    SourceLine line;
  };

  std::string take_tag(std::string_view& text, SourceLine& line) const;
  void add_runs(RichText runs, Reading& reading) const;
  void add_cell(MarkedText cell, Reading& reading) const;
  void add_sentence(MarkedText sentence, bool follows_sentence, Reading& reading) const;
  void add_parts(const Segment& sentence, Reading& reading) const;
  void add_translated(Segment segment, Reading& reading) const;
  [[nodiscard]] bool recall(Segment& segment) const;
  [[nodiscard]] std::int64_t best_cut(std::span<const TokenId> ids) const;
  [[nodiscard]] int cut_quality(TokenId before, TokenId after) const;

  tokenizer::TokenizerPair tokenizers_;
  model::ModelInfo info_;
  std::shared_ptr<const Aids> aids_;
  LengthLimits limits_;
  SentenceSplitter splitter_;
  NumberRules number_rules_;
};

}  // namespace verto::translate
