#pragma once

#include "translate/documents/document.h"
#include "translate/text_translator.h"

namespace verto::translate {

// Reports as a TranslationJob does. Languages that the options leave open are the document's, and a document
// that is meant for others is refused.
TranslatedDocument translate_document(const TextTranslator& translator, const Document& document,
                                      TranslateOptions options);

}  // namespace verto::translate
