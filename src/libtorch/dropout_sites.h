#pragma once

#include <cstdint>
#include <vector>

#include "data/batching/batch.h"
#include "model/tensor_table.h"
#include "tokenizer/normalization.h"
#include "training/backend.h"

namespace verto {

// A place where dropout is applied: after a tensor of the model has done its work.
struct Site {
  enum class Kind { embedding, attention_weights, activation, block_output };

  Kind kind = Kind::embedding;
  Side side = Side::source;
  TensorSlot owner = 0;  // the embedding, or the weight of the block's last linear map

  [[nodiscard]] std::uint64_t number() const;
  [[nodiscard]] double rate(const Objective& objective) const;
};

// [tokens]: a key for each token of one side, from the seed, the step, its pair's place and its position.
std::vector<std::uint64_t> token_keys(const Batch& batch, Side side, std::uint64_t seed, std::int64_t step);

}  // namespace verto
