#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/model_folder.h"

namespace verto::model {

// "de", for that or for ">>de<<" or "<2de>", as other toolkits write it.
std::string tag_name(std::string_view given);

// Reserves an id for each of the model's tags that lies past the source tokenizer's own pieces. The target
// gets them too if it shares the source's ids.
tokenizer::TokenizerPair with_tag_ids(const tokenizer::TokenizerPair& tokenizers, const ModelInfo& info);

// The id to put before each source, if any, for the tag asked for at `origin`, which is empty for none.
// Refuses a tag that the model lacks, and none where it needs one of several.
std::optional<TokenId> choose_tag(const ModelInfo& info, std::string_view given, const std::string& origin);

// What search excludes, in rising order, apart from ids that some direction forces at the start of a target.
TokenIds never_written_ids(const ModelDescription& model);

}  // namespace verto::model
