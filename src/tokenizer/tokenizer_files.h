#pragma once

#include <filesystem>
#include <string>

#include "tokenizer/tokenizer.h"

namespace verto::tokenizer {

// A folder keeps its tokenizers as joint.model, or as source.model and target.model. Id tables are not in
// these files: model.json holds them, or id_tables.json in a folder that holds only tokenizers.

struct TokenizerFileNames {
  std::string source;
  std::string target;
};

TokenizerFileNames tokenizer_file_names(bool joint);

// Writes into an existing folder, which is normally a StagedFolder's.
void write_tokenizers(const std::filesystem::path& folder, const TokenizerPair& tokenizers);

// Removes the file if the tokenizers have no tables.
void write_id_tables(const std::filesystem::path& folder, const TokenizerPair& tokenizers);

bool has_tokenizers(const std::filesystem::path& folder);
TokenizerPair read_tokenizers(const std::filesystem::path& folder);

}  // namespace verto::tokenizer
