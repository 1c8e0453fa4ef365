#pragma once

#include <filesystem>
#include <vector>

#include "common/random.h"
#include "common/safe_write.h"
#include "model/model_folder.h"
#include "model/tensor_table.h"
#include "support/corpora.h"
#include "tokenizer/training.h"

namespace verto::testing {

// Learnt from one side of the toy corpus.
inline Tokenizer sample_tokenizer(std::int64_t size = 300, bool from_target = false) {
  const ParallelText corpus = toy_corpus(100);
  const TokenizerText text{"the text", from_target ? corpus.target : corpus.source};
  return train_tokenizers({&text, 1}, {.type = TokenizerType::bpe, .vocab_size = size}, {}).front();
}

inline ModelInfo sample_model_info(const TokenizerPair& tokenizers) {
  return {.architecture = {.encoder_layers = 2,
                           .decoder_layers = 2,
                           .width = 8,
                           .heads = 2,
                           .feed_forward = 20,
                           .source_vocab = tokenizers.source.size(),
                           .target_vocab = tokenizers.target.size(),
                           .tie_embeddings = tokenizers.is_joint() ? Tying::all : Tying::target,
                           .source_end = tokenizers.source.end_id(),
                           .decoder_start = tokenizers.target.start_id(),
                           .target_end = tokenizers.target.end_id()},
          .source_language = "en",
          .target_language = "de",
          .trained_steps = 7};
}

// Random tensors, with zeros between them.
inline std::vector<float> sample_weights(const TensorTable& table, std::uint64_t seed = 1) {
  Random random(seed);
  std::vector<float> weights(table.buffer_size);
  for (const TensorSpec& tensor : table.tensors) {
    const std::int64_t end = tensor.offset + tensor.shape.count();
    for (std::int64_t index = tensor.offset; index < end; ++index)
      weights[index] = static_cast<float>(random.uniform() - 0.5);
  }
  return weights;
}

inline void write_sample_model(const std::filesystem::path& folder, const ModelInfo& info,
                               const TokenizerPair& tokenizers, std::uint64_t seed = 1) {
  StagedFolder staged(folder);
  write_model(staged.path(), info, tokenizers, sample_weights(TensorTable(info.architecture), seed));
  staged.commit();
}

// With a joint tokenizer of 300 pieces.
inline void write_sample_model(const std::filesystem::path& folder) {
  const Tokenizer tokenizer = sample_tokenizer();
  write_sample_model(folder, sample_model_info({tokenizer, tokenizer}), {tokenizer, tokenizer});
}

// Edits a file as a person would. Throws unless it holds `old_text`.
inline void replace_in_file(const std::filesystem::path& path, std::string_view old_text,
                            std::string_view new_text) {
  std::string bytes = read_file(path, max_tokenizer_bytes);
  write_file(path, bytes.replace(bytes.find(old_text), old_text.size(), new_text));
}

}  // namespace verto::testing
