#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/model_folder.h"

namespace verto::translate {

// The "2. ", "II. ", "(a) " or "• " that the text starts with, if any.
std::string_view list_marker(std::string_view text);

// Finds where sentences end. After an abbreviation, an initial or an ordinal, a full stop ends one only if a
// word such as "The" or "Er" follows. Immutable.
class SentenceSplitter {
 public:
  // `language` may be empty. `abbreviations` are in order, and add to those that are built in.
  SentenceSplitter(const std::string& language, std::vector<std::string> abbreviations);

  // Views of `text`, which is normalized. Only spaces lie between them.
  [[nodiscard]] std::vector<std::string_view> split(std::string_view text) const;

  // `word` is given without its full stop.
  [[nodiscard]] bool is_abbreviation(std::string_view word) const;

 private:
  [[nodiscard]] bool ends_at_full_stop(std::string_view sentence, std::string_view rest) const;

  bool may_write_dotted_ordinals_;
  std::vector<std::string> abbreviations_;
};

// Records in `profile` the abbreviations of a sample of training sources, and how many hold several
// sentences.
void record_sentence_stats(model::TextProfile& profile, std::span<const std::string> sources,
                           const std::string& language);

}  // namespace verto::translate
