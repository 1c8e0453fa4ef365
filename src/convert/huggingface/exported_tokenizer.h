#pragma once

#include <filesystem>
#include <string>

#include "convert/huggingface/family.h"
#include "model/model_folder.h"

namespace verto::convert::huggingface {

TokenId padding_id(const tokenizer::Tokenizer& tokenizer);

// Writes the files of the family's own tokenizer class or, where that would split text otherwise, of the
// general one. `markers` are those that it puts around a source by default. Returns their language as
// src_lang names it, if any.
std::string write_family_tokenizer(const std::filesystem::path& folder, const Family& family,
                                   const model::ModelDescription& model, model::SequenceTemplate markers);

}  // namespace verto::convert::huggingface
