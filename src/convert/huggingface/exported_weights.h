#pragma once

#include <cstdint>
#include <filesystem>

#include "convert/huggingface/exported_ids.h"

namespace verto::convert::huggingface {

// What config.json must say of the weights.
struct EmbeddingLayout {
  bool shares_embeddings = true;  // between encoder and decoder
  bool ties_output = true;
  bool scales_embeddings = true;  // by the square root of the width
};

// Writes model.safetensors for Marian, or for Pegasus if the model is pre-norm. Its positions must be in
// halves.
EmbeddingLayout write_exported_weights(const std::filesystem::path& path, const model::Model& model,
                                       const ExportedIds& ids, std::int64_t positions);

}  // namespace verto::convert::huggingface
