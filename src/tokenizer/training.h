#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/options.h"
#include "tokenizer/options.h"
#include "tokenizer/tokenizer.h"
#include "verto/diagnostic.h"

namespace verto::tokenizer {

// What one tokenizer learns from.
struct TokenizerText {
  std::string name;                    // for messages: "the training text", "the source text"
  std::vector<std::string> sentences;  // valid UTF-8; both sides for a joint tokenizer
  std::int64_t corpus_sentences = 0;   // how many these were sampled from, or 0 if they are all
  std::int64_t most_pieces = 32'000;   // of a fitted size, unless the alphabet needs more
};

// These take one text for a joint tokenizer, or two. One vocab_size serves both, so a fix must suit both.

// One tokenizer for each text, lossless apart from spacing. The same sentences, in any order, give the same
// bytes. Refuses a vocab_size that cannot be met; with none, fits one to each text.
std::vector<Tokenizer> train_tokenizers(std::span<const TokenizerText> texts, const TokenizerOptions& options,
                                        const Origins& origins);

// The refusal that train_tokenizers would give, if any. Trains only on a text so poor in words that the size
// is in doubt.
std::optional<Diagnostic> check_vocab_size(std::span<const TokenizerText> texts,
                                           const TokenizerOptions& options, const Origins& origins);

// The size that training will give, without training. A small text may turn out to yield fewer pieces.
std::int64_t estimate_vocab_size(const TokenizerText& text, const TokenizerOptions& options);

}  // namespace verto::tokenizer
