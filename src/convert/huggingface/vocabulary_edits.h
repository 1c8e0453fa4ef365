#pragma once

#include <string>
#include <vector>

#include "convert/huggingface/imported_tokenizers.h"

namespace verto::convert::huggingface {

// Changes to a model's vocabulary, each of which names its flag.
struct VocabularyEdits {
  std::vector<std::string> keep_pieces_of;  // files of text

  std::vector<std::string> add_languages;  // "new=related"

  [[nodiscard]] bool is_empty() const { return keep_pieces_of.empty() && add_languages.empty(); }
};

// The tokenizer and the language marks of any family but Marian. New pieces come after all others.
ImportedTokenizers import_family_tokenizer(const Repository& repository, const StatedModel& stated,
                                           const VocabularyEdits& edits);

}  // namespace verto::convert::huggingface
