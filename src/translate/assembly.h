#pragma once

#include <span>
#include <string>

#include "search/beam_search.h"
#include "tokenizer/tokenizer.h"
#include "verto/translator.h"

namespace verto {

// The start that a translation is made to have.
struct Prefix {
  std::string text;
  TokenIds ids;
};

// One line's translation, from the ranking of each of its parts. Its n-th alternative joins the n-th of each
// part. A line with a prefix has one part.
Translation assemble(std::span<const Ranking> parts, const Prefix& prefix, const Tokenizer& target,
                     double length_penalty);

}  // namespace verto
