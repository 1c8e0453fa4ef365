#pragma once

#include <algorithm>

#include "support/sample_model.h"

namespace verto::testing {

// Random weights in the form of an imported OPUS-MT model: two tokenizers over one id table that ends with
// <pad>, whose row is zeros and which is banned.
inline Model marian_model(const std::vector<std::string>& more_pieces = {}) {
  const Tokenizer source = sample_tokenizer();
  const Tokenizer target = sample_tokenizer(300, true);
  std::vector<std::string> table{"</s>", "<unk>"};
  for (const Tokenizer& tokenizer : {target, source}) {
    for (TokenId id = 3; id < tokenizer.size(); ++id) {
      if (std::ranges::count(table, tokenizer.piece(id)) == 0) table.emplace_back(tokenizer.piece(id));
    }
  }
  table.insert(table.end(), more_pieces.begin(), more_pieces.end());
  table.emplace_back("<pad>");
  const TokenizerPair tokenizers{Tokenizer::from_bytes(source.model_bytes(), "source", table),
                                 Tokenizer::from_bytes(target.model_bytes(), "target", table)};

  const auto pad = static_cast<TokenId>(table.size() - 1);
  ModelInfo info = sample_model_info(tokenizers);
  Architecture& architecture = info.architecture;
  architecture.norm = NormPlacement::post;
  architecture.activation = Activation::swish;
  architecture.tie_embeddings = Tying::all;
  architecture.decoder_start.reset();
  architecture.banned_ids = {pad};
  std::vector<float> weights = sample_weights(TensorTable(architecture));
  std::fill_n(&weights[pad * architecture.width], architecture.width, 0.0F);
  return {{"", info, tokenizers}, weights};
}

inline void write_whole_model(const std::filesystem::path& folder, const Model& model) {
  create_folder(folder);
  write_model(folder, model.description.info, model.description.tokenizers, model.weights);
}

}  // namespace verto::testing
