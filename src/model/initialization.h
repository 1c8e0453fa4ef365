#pragma once

#include <cstdint>
#include <span>

#include "model/model_folder.h"
#include "model/tensor_table.h"

namespace verto::model {

// Glorot's uniform distribution for matrices and embeddings, ones for gains, and zeros for biases and
// updates. A tensor's values depend only on the seed and its name.
void initialize_weights(const TensorTable& table, std::uint64_t seed, std::span<float> weights);

// The pieces whose embeddings came from the old model.
struct CarriedPieces {
  std::int64_t source = 0;
  std::int64_t target = 0;
};

// Overwrites `weights` with those of `old`, whose architecture is the same but for its vocabularies. Rows of
// embeddings go by piece; a piece that `old` lacks keeps the value it has, unless it is a character that is
// new to a pretrained family. `architecture` is the new one.
CarriedPieces carry_weights_over(StoredModel& old, const Architecture& architecture,
                                 const tokenizer::TokenizerPair& tokenizers, std::span<float> weights);

}  // namespace verto::model
