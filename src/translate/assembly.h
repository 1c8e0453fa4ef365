#pragma once

#include <span>
#include <string>

#include "search/beam_search.h"
#include "tokenizer/tokenizer.h"
#include "translate/front_end.h"
#include "verto/translator.h"

namespace verto::translate {

// The start that a translation is made to have.
struct Prefix {
  std::string text;
  TokenIds ids;
};

// One line's translation, from a ranking for each of its segments that the model took. Its n-th alternative
// joins the n-th of each. A line with a prefix has one such segment.
Translation assemble(const SourceLine& line, std::span<const search::Ranking> parts, const Prefix& prefix,
                     const tokenizer::Tokenizer& target, const std::string& target_language,
                     double length_penalty);

}  // namespace verto::translate
