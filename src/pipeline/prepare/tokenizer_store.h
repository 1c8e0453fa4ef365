#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "pipeline/config/config.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

// What tokenizer/origin.json says about the models beside it.
struct TokenizerOrigin {
  std::map<std::string, std::string> settings;  // by full key
  std::string text_identity;                    // of the training text; empty if no side was trained
  std::string source_hash;                      // of the model files
  std::string target_hash;
  bool is_joint = true;

  [[nodiscard]] bool describes(const tokenizer::TokenizerPair& tokenizers) const;

  bool operator==(const TokenizerOrigin&) const = default;
};

// A run's tokenizer folder. Whatever is missing or damaged there counts as absent: it can be made again.
struct StoredTokenizers {
  std::optional<TokenizerOrigin> origin;
  std::optional<tokenizer::TokenizerPair> tokenizers;  // only if the origin describes them
};

StoredTokenizers read_stored_tokenizers(const RunFolder& run);

// Writes only what differs. Other files in the folder, which may be the user's, stay.
void store_tokenizers(const Config& config, const tokenizer::TokenizerPair& tokenizers,
                      std::map<std::string, std::string> settings, std::string text_identity);

}  // namespace verto::pipeline
