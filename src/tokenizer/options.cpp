#include "tokenizer/options.h"

namespace verto::tokenizer {

void TokenizerOptions::declare(OptionSet& options) {
  options.add("type", type, {{"unigram", TokenizerType::unigram}, {"bpe", TokenizerType::bpe}},
              "How SentencePiece learns its pieces");
  options.add("vocab_size", vocab_size, {1, 1'000'000},
              "Pieces in each tokenizer; auto fits the corpus and the model");
  options.add("joint", joint,
              "One tokenizer for both languages; auto is true unless two models are given, or the size is "
              "fitted and the scripts differ");
  options.add("sample_sentences", sample_sentences, {100, 100'000'000},
              "The most sentences of each side that a tokenizer learns from");
  options.add("source_model", source_model, "Your own SentencePiece model for the source");
  options.add("target_model", target_model, "Your own SentencePiece model for the target");
}

}  // namespace verto::tokenizer
