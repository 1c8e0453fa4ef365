#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>
#include "search/constraints.h"
#include "tokenizer/tokenizer.h"
#include "translate/markup/rich_text.h"

namespace verto::translate {

// A source's term, where it stands.
struct TermUse {
  Span span;
  std::vector<std::string> targets;  // any will do, and the first is preferred
};

// Terms and their translations.
class Glossary {
 public:
  // The languages decide what counts as an inflection, and may be empty. The terms of `base` count too,
  // unless this one has the same.
  explicit Glossary(const std::string& source_language = {}, const std::string& target_language = {},
                    std::shared_ptr<const Glossary> base = {});

  void add(std::string_view source, std::string_view target);
  [[nodiscard]] bool is_empty() const { return terms_.empty() && (!base_ || base_->is_empty()); }

  // In any case and in simple inflections. They do not overlap, and the longest wins.
  [[nodiscard]] std::vector<TermUse> terms_in(std::string_view sentence) const;
  // Whether a translation holds the term, perhaps inflected or within a compound.
  [[nodiscard]] bool is_used(const TermUse& term, std::string_view translation) const;
  // What search must write for it. It has no spellings if the tokenizer cannot spell the term.
  [[nodiscard]] search::Phrase phrase_for(const TermUse& term, const tokenizer::Tokenizer& target) const;

 private:
  struct Term {
    std::vector<std::string> words;  // in small letters
    std::string acronym;             // set if it counts only in capitals, since IT is not "it"
    std::vector<std::string> targets;
  };

  [[nodiscard]] bool is_form_of(std::string_view word, std::string_view lemma) const;
  [[nodiscard]] std::vector<std::string> stems_of(std::string_view target) const;

  bool source_is_english_;
  bool target_replaces_endings_;
  std::unordered_multimap<std::string, Term> terms_;  // by the stem of their first word
  std::shared_ptr<const Glossary> base_;
};

}  // namespace verto::translate
