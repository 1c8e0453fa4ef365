#pragma once

#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "common/random.h"
#include "common/safe_write.h"
#include "model/model_folder.h"
#include "model/tensor_table.h"
#include "support/corpora.h"
#include "tokenizer/training.h"
#include "translate/familiarity.h"

namespace verto::testing {

// A joint tokenizer in which each word of toy_corpus is one piece.
inline const Tokenizer& toy_word_tokenizer() {
  static const Tokenizer tokenizer = [] {
    ParallelText text = toy_corpus(200);
    text.source.insert(text.source.end(), text.target.begin(), text.target.end());
    const TokenizerText sample{"the toy text", text.source};
    return train_tokenizers({&sample, 1}, {.type = TokenizerType::bpe}, {}).front();
  }();
  return tokenizer;
}

// A one-layer model from "en" to "de" over that tokenizer, as if trained on up to 12 pieces.
inline ModelInfo toy_model_info() {
  const Tokenizer& tokenizer = toy_word_tokenizer();
  ModelInfo info{
      .architecture = {.encoder_layers = 1,
                       .decoder_layers = 1,
                       .width = 16,
                       .heads = 2,
                       .feed_forward = 16,
                       .source_vocab = tokenizer.size(),
                       .target_vocab = tokenizer.size(),
                       .source_end = tokenizer.end_id(),
                       .decoder_start = tokenizer.start_id(),
                       .target_end = tokenizer.end_id()},
      .source_language = "en",
      .target_language = "de",
      .text = {.max_length = 64, .longest_source = 12, .length_ratio = 1, .source_pieces_per_byte = 0.19}};
  const ParallelText sample = toy_corpus(100, 2);
  record_typical_pieces(info.text, {tokenizer, tokenizer}, sample.source, sample.target);
  return info;
}

inline void write_toy_weights(const std::filesystem::path& folder, const std::vector<float>& weights) {
  create_folder(folder);
  write_model(folder, toy_model_info(), {toy_word_tokenizer(), toy_word_tokenizer()}, weights);
}

// Whatever it reads and has written, its logits are these for the pieces named, and 0 for the others.
inline void write_constant_model(const std::filesystem::path& folder,
                                 const std::map<std::string, float>& logits) {
  const TensorTable table(toy_model_info().architecture);
  std::vector<float> weights(table.buffer_size);
  for (const auto& [piece, logit] : logits) {
    weights[table.tensors[*table.output_bias].offset + toy_word_tokenizer().id_of(piece).value()] = logit;
  }
  write_toy_weights(folder, weights);
}

// Writes nonsense that depends on what it reads. Weights lie within `scale` of zero.
inline void write_random_model(const std::filesystem::path& folder, double scale = 1) {
  const TensorTable table(toy_model_info().architecture);
  std::vector<float> weights(table.buffer_size);
  Random random(1);
  for (const TensorSpec& tensor : table.tensors) {
    for (std::int64_t index = 0; index < tensor.shape.count(); ++index) {
      weights[tensor.offset + index] =
          tensor.role == TensorRole::gain ? 1 : static_cast<float>(scale * ((2 * random.uniform()) - 1));
    }
  }
  write_toy_weights(folder, weights);
}

inline std::string repeated_text(const std::string& text, int times) {
  std::string all;
  for (int time = 0; time < times; ++time) all += text;
  return all;
}

}  // namespace verto::testing
