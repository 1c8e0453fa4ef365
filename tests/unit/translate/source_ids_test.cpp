#include "translate/source_ids.h"

#include <gtest/gtest.h>

#include "tokenizer/training.h"

namespace verto::testing {
namespace {

constexpr std::string_view composed_line = "un caf\u00e9 noir";
constexpr std::string_view decomposed_line = "un cafe\u0301\u00a0noir";

Tokenizer tokenizer_that_knows(std::string_view line) {
  const TokenizerText text{"the text", std::vector(50, std::string(line))};
  return train_tokenizers({&text, 1}, {.type = TokenizerType::bpe}, {}).front();
}

TEST(SourceIds, AreThoseOfThePlainSpellingIfTheTokenizerKnowsThat) {
  const Tokenizer tokenizer = tokenizer_that_knows(composed_line);
  EXPECT_EQ(encode_source(tokenizer, decomposed_line), tokenizer.encode(composed_line));
  EXPECT_EQ(tokenizer.decode(tokenizer.encode(decomposed_line)), decomposed_line);
}

TEST(SourceIds, KeepASpellingThatTheTokenizerWasTrainedOn) {
  const Tokenizer tokenizer = tokenizer_that_knows(decomposed_line);
  EXPECT_EQ(encode_source(tokenizer, decomposed_line), tokenizer.encode(decomposed_line));
}

}  // namespace
}  // namespace verto::testing
