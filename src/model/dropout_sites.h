#pragma once

#include <cstdint>
#include <vector>

#include "data/batching/batch.h"
#include "model/objective.h"
#include "model/tensor_table.h"

namespace verto::model {

// A place where dropout is applied: after a tensor of the model has done its work.
struct Site {
  enum class Kind { embedding, attention_weights, activation, block_output };

  Kind kind = Kind::embedding;
  Side side = Side::source;
  TensorSlot owner = 0;  // the embedding, or the weight of the block's last linear map
  Side key_side = side;  // for attention weights

  [[nodiscard]] std::uint64_t number() const;
  [[nodiscard]] double rate(const Objective& objective) const;
};

// [tokens]: a key for each token of one side, from the seed, the step, its pair's place and its position.
std::vector<std::uint64_t> token_keys(const data::Batch& batch, Side side, std::uint64_t seed,
                                      std::int64_t step);

// The place under which a pair passes a second time. No pair has such a place, so it gets other dropout.
constexpr std::int64_t second_pass_place(std::int64_t place) {
  return -1 - place;
}

}  // namespace verto::model
