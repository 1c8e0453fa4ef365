#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "convert/huggingface/family.h"
#include "model/tensor_table.h"

namespace verto::convert::huggingface {

// Without the family's prefix. A file may keep tied tensors under any of their names.
inline constexpr const char* shared_name = "shared.weight";
inline constexpr const char* encoder_name = "encoder.embed_tokens.weight";
inline constexpr const char* decoder_name = "decoder.embed_tokens.weight";
inline constexpr const char* output_name = "lm_head.weight";
inline constexpr const char* bias_name = "final_logits_bias";

// A tensor of Transformers, and where it lies in one of Verto's. A vector counts as one value a row here.
struct NamedPart {
  std::string name;  // without the family's prefix
  Shape shape;
  model::TensorSlot slot = 0;
  std::int64_t first_row = 0;    // in Verto's tensor
  std::int64_t unused_rows = 0;  // at the start of this one
};

// Transformers lets the stacks differ in this size. The narrower takes the first units of Verto's block.
struct FeedForwardSizes {
  std::int64_t encoder = 0;
  std::int64_t decoder = 0;
};

// All but the embeddings, the output layer and any sinusoids.
std::vector<NamedPart> layer_parts(const Lineage& names, const model::TensorTable& table,
                                   const FeedForwardSizes& feed_forward);

}  // namespace verto::convert::huggingface
