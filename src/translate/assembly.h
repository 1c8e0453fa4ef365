#pragma once

#include <functional>
#include <span>
#include <string>
#include "model/model_folder.h"
#include "search/beam_search.h"
#include "translate/front_end.h"
#include "translate/restoring/alignment.h"
#include "verto/translator.h"

namespace verto::translate {

// The start that a translation is made to have.
struct Prefix {
  std::string text;
  TokenIds ids;
};

// A line as the model will take it.
struct PreparedLine {
  SourceLine source;
  Prefix prefix;
  std::uint64_t seed = 0;  // for sampling
};

// A line's translation, and the same with its markup still apart, for a document to write.
struct TranslatedLine {
  Translation translation;
  RichText runs;
};

// What the lines of one call share.
struct Assembler {
  const FrontEnd& front_end;
  const tokenizer::Tokenizer& target;
  const model::ModelInfo& info;
  double length_penalty = 1;
  std::function<std::vector<Weights>(const search::SearchInput&, const TokenIds&)> attention;

  // From an input and a ranking for each segment that the model took. The n-th alternative joins the n-th of
  // each. A line with a prefix has one such segment.
  [[nodiscard]] TranslatedLine assemble(const PreparedLine& line, std::span<const search::SearchInput> inputs,
                                        std::span<const search::Ranking> parts) const;
};

}  // namespace verto::translate
