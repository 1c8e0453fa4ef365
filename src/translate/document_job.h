#pragma once

#include <string>
#include <vector>
#include "translate/documents/document.h"
#include "translate/text_translator.h"

namespace verto::translate {

struct TranslatedDocument {
  std::string bytes;
  std::vector<Translation> translations;  // [passages]
  bool is_sound = true;                   // false if a passage was skipped
};

// Reports as a TranslationJob does. Languages that the options leave open are the document's, and a document
// that is meant for others is refused.
TranslatedDocument translate_document(const TextTranslator& translator, const Document& document,
                                      TranslateOptions options, const search::ShareDone& on_progress = {});

}  // namespace verto::translate
