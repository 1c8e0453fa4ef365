#pragma once

#include <cstdint>
#include <vector>

#include "model/tensor_table.h"

namespace verto::convert::huggingface {

// A tensor of Transformers' Marian or Pegasus, and where it lies in a model's flat buffer.
struct NamedPart {
  model::TensorSpec spec;  // named without the leading "model."
  std::int64_t row_stride = 0;
};

// Transformers lets the stacks differ in this size. The narrower takes the first units of Verto's block.
struct FeedForwardSizes {
  std::int64_t encoder = 0;
  std::int64_t decoder = 0;
};

// All but the embeddings, the output layer and the positions.
std::vector<NamedPart> layer_parts(const model::TensorTable& table, const FeedForwardSizes& feed_forward);

}  // namespace verto::convert::huggingface
