#pragma once

#include <string>
#include "model/model_folder.h"
#include "translate/aids/glossary.h"
#include "translate/segment.h"

namespace verto::translate {

// Gives a sentence its ids: in familiar case, with a word standing in for each object, and with the
// glossary's translation for each term that the model could copy. Fills the fields from `ids` to `terms`, but
// for the numbers, and `pieces` if there is anything to place or `locates` is set.
void encode_sentence(Segment& sentence, const tokenizer::TokenizerPair& tokenizers,
                     const std::string& language, const Glossary& glossary, bool locates);

// The next part of a sentence that has its `pieces`: this range of its ids, with all that lies among them.
// `cutter` holds the sentence's source. The part's own numbers are not filled.
Segment take_part(const Segment& sentence, Span ids, MarkedCutter& cutter);

}  // namespace verto::translate
