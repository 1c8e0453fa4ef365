#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizer/tokenizer.h"
#include "translate/length_limits.h"
#include "verto/translator.h"

namespace verto {

// Turns a line into the parts that are translated one by one. For one thread at a time.
class LineSplitter {
 public:
  // `language` selects the abbreviations that end no sentence, if ICU knows any for it.
  LineSplitter(const Tokenizer& tokenizer, LengthLimits limits, std::string language, Split split);
  ~LineSplitter();

  // Nothing for a blank line, and otherwise at least one part. No visible text is left out.
  std::vector<TokenIds> parts_of(std::string_view line);

 private:
  class Sentences;

  void add_sentence(const TokenIds& sentence, std::vector<TokenIds>& parts) const;
  [[nodiscard]] int cut_quality(TokenId before, TokenId after) const;

  const Tokenizer& tokenizer_;
  LengthLimits limits_;
  std::string language_;
  Split split_;
  std::unique_ptr<Sentences> sentences_;  // made when first needed
};

// Adds a translated part to its line, after a space unless the script uses none.
void append_part(std::string& line, std::string_view part);

}  // namespace verto
