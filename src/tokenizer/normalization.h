#pragma once

#include <string>
#include <string_view>

#include "common/options.h"
#include "common/tokens.h"

namespace verto::tokenizer {

// How a model's text spells accents: composed, unless its tokenizer learnt decomposed ones.
enum class Normalization { nfc, nfd };

Choices<Normalization> normalization_choices();

// The one spelling in which text reaches a tokenizer, in training and in translation. Accents take the given
// form. Soft hyphens, direction marks and other invisible characters go, but for joiners and word breaks in
// the scripts and emoji that need them. In a source, every kind of space becomes the plain one. Spaces at
// either end go.
//
// `text` is UTF-8. The result is a view of it, or of `storage`. The time is linear in its length.
std::string_view normalize(std::string_view text, Side side, Normalization form, std::string& storage);

// Both concern accents alone.
bool is_normalized(std::string_view text, Normalization form);
std::string composed(std::string_view text);

}  // namespace verto::tokenizer
