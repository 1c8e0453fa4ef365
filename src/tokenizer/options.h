#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/options.h"

namespace verto::tokenizer {

enum class TokenizerType { unigram, bpe };

struct TokenizerOptions {
  TokenizerType type = TokenizerType::unigram;
  std::optional<std::int64_t> vocab_size;
  std::optional<bool> joint;
  std::int64_t sample_sentences = 500'000;
  std::string source_model;
  std::string target_model;

  void declare(OptionSet& options);
};

}  // namespace verto::tokenizer
