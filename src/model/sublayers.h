#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "common/overloaded.h"
#include "model/architecture.h"

namespace verto::model {

// The model as its executors see it. Each of them, the cost model and the converters walk these lists and
// visit each body, so a new kind of body does not compile until all of them handle it.

// A tensor's place in TensorTable::tensors. Code reaches weights through these, never by name.
using TensorSlot = std::size_t;

// LoRA: a linear map gains `up` times `down`. Each of the projections that it stacks has factors of its own.
struct Adapter {
  TensorSlot down = 0;  // [parts * rank, in]
  TensorSlot up = 0;    // [out, rank]
  std::int64_t parts = 1;
};

struct Linear {
  TensorSlot weight = 0;           // [out, in]
  std::optional<TensorSlot> bias;  // [out]
};

struct Norm {
  NormType type = NormType::layer;

  TensorSlot gain = 0;
  std::optional<TensorSlot> bias;
  double epsilon = 0;
};

// Causal in the decoder.
struct SelfAttention {
  Linear query_key_value;
  std::int64_t heads = 0;
};

// From the decoder to the encoder's output.
struct CrossAttention {
  Linear query;
  Linear key_value;
  std::int64_t heads = 0;
};

struct FeedForward {
  Linear inner;
  std::int64_t size = 0;
  Activation activation = Activation::relu;
  bool gated =
      false;  // `inner` then gives the activation's input, followed by what the activation multiplies
};

// stream += dropout(output(body(stream))), with the norm before the body or after the sum.
struct Sublayer {
  std::size_t layer = 0;
  Norm norm;
  bool is_pre_norm = true;
  std::variant<SelfAttention, CrossAttention, FeedForward> body;
  Linear output;

  // Calls whichever of `cases` takes the body.
  template <typename... Cases>
  decltype(auto) visit(const Cases&... cases) const {
    return std::visit(Overloaded<Cases...>{cases...}, body);
  }

  // The body's maps, each of which reads rows as wide as the model.
  [[nodiscard]] std::vector<Linear> projections() const {
    return visit([](const SelfAttention& self) { return std::vector{self.query_key_value}; },
                 [](const CrossAttention& cross) { return std::vector{cross.query, cross.key_value}; },
                 [](const FeedForward& block) { return std::vector{block.inner}; });
  }
};

// The encoder or the decoder.
struct Stack {
  Side side = Side::source;
  TensorSlot embedding = 0;  // tied embeddings share a slot
  std::vector<Sublayer> sublayers;
  std::optional<Norm> final_norm;
  std::optional<TensorSlot> positions;      // [learned positions, width]
  std::optional<TensorSlot> relative_bias;  // [buckets, heads], for every layer's self-attention
  std::optional<Norm> embedding_norm;
  double output_scale = 1;
};

}  // namespace verto::model
