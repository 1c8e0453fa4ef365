#pragma once

#include <functional>
#include <span>
#include <vector>
#include "model/model_folder.h"
#include "search/beam_search.h"
#include "translate/markup/rich_text.h"

namespace verto::translate {

// [target][source]
using Weights = std::vector<std::vector<float>>;

// For each of the heads, the attention of each token of a translation on each of its source, markers
// included.
std::vector<Weights> attention_of(const search::InferenceBackend& backend,
                                  const model::Architecture& architecture,
                                  std::span<const model::AlignmentHead> heads,
                                  const search::SearchInput& input, const TokenIds& translation);

// A text's pieces and words, each in order.
struct LocatedText {
  std::string_view text;
  std::span<const Span> pieces;
  std::span<const Span> words;
};

// The range of `words`, which are in order, that a part of their text overlaps.
Span words_under(Span part, std::span<const Span> words);

// How likely each target word is to translate each source word; a row sums to 1 or less. `first_piece` is the
// column of the source's first piece.
Weights align_words(std::span<const Weights> attention, std::size_t first_piece, const LocatedText& source,
                    const LocatedText& target);

}  // namespace verto::translate
