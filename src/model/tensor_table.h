#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/architecture.h"
#include "verto/shape.h"

namespace verto {

enum class TensorRole { embedding, matrix, bias, gain };

struct TensorSpec {
  std::string name;
  Shape shape;
  TensorRole role = TensorRole::matrix;
  std::int64_t offset = 0;  // in values, into the model's one flat buffer
};

// A tensor's place in TensorTable::tensors. Code reaches weights through these, never by name.
using TensorSlot = std::size_t;

struct LinearSlots {
  TensorSlot weight = 0;  // [out, in]
  TensorSlot bias = 0;    // [out]
};

struct NormSlots {
  TensorSlot gain = 0;
  TensorSlot bias = 0;
};

struct SelfAttentionSlots {
  NormSlots norm;
  LinearSlots query_key_value;
  LinearSlots output;
};

struct CrossAttentionSlots {
  NormSlots norm;
  LinearSlots query;
  LinearSlots key_value;
  LinearSlots output;
};

struct FeedForwardSlots {
  NormSlots norm;
  LinearSlots inner;
  LinearSlots outer;
};

struct LayerSlots {
  SelfAttentionSlots self_attention;
  std::optional<CrossAttentionSlots> cross_attention;  // decoder layers only
  FeedForwardSlots feed_forward;
};

struct StackSlots {
  TensorSlot embedding = 0;  // tied embeddings share a slot
  std::vector<LayerSlots> layers;
  std::optional<NormSlots> final_norm;
};

// The one list of a model's tensors. Storage, training and inference all follow it.
struct TensorTable {
  explicit TensorTable(const Architecture& architecture);

  std::vector<TensorSpec> tensors;
  StackSlots encoder;
  StackSlots decoder;
  TensorSlot output = 0;
  std::optional<TensorSlot> output_bias;

  std::int64_t parameters = 0;
  std::int64_t buffer_size = 0;  // a little more: each tensor starts on a multiple of 16 values, after zeros
};

}  // namespace verto
