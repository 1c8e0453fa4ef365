#pragma once

#include <functional>
#include <vector>
#include "model/model_folder.h"
#include "search/beam_search.h"
#include "tokenizer/tokenizer.h"

namespace verto::translate {

// Finds the heads whose attention best follows word for word. It needs no text: the model translates
// sentences drawn from its own common words, and pieces that keep turning up together show what the right
// links are. `input_for` adds the model's markers to a source.
std::vector<model::AlignmentHead> find_alignment_heads(
    const search::InferenceBackend& backend, const model::Architecture& architecture,
    const tokenizer::Tokenizer& source, const search::OutputRules& rules,
    const std::function<search::SearchInput(TokenIds)>& input_for);

}  // namespace verto::translate
