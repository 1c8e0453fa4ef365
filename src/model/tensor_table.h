#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/sublayers.h"
#include "model/value_type.h"
#include "verto/shape.h"

namespace verto::model {

// A `table` is read by position. An `update` starts as zeros, and is added to a frozen tensor.
enum class TensorRole { embedding, matrix, bias, gain, table, update };

struct TensorSpec {
  std::string name;
  Shape shape;
  TensorRole role = TensorRole::matrix;
  std::int64_t offset = 0;  // in values, into the model's one flat buffer
  // The same into the buffers of gradients and optimizer state, which hold nothing for a frozen tensor.
  std::optional<std::int64_t> trained_offset;
  std::optional<Adapter> adapter;       // of a matrix
  std::optional<TensorSlot> new_rows;   // of an embedding: the update to its last rows
  ValueType type = ValueType::float32;  // in which it is to be written
};

inline constexpr const char* shared_input_name = "embedding";  // of the one table of Tying::inputs

// What training leaves alone, and what it trains in its place.
struct Tuning {
  std::vector<TensorSlot> frozen;  // in rising order
  // Above 0, all of the model's own tensors are frozen, and each matrix that is not listed above gets an
  // adapter.
  std::int64_t lora_rank = 0;
  // The last rows of the embeddings, which stand for new pieces. With LoRA they are trained too.
  std::int64_t new_source_rows = 0;
  std::int64_t new_target_rows = 0;

  bool operator==(const Tuning&) const = default;
};

// The one list of a model's tensors, and the sublayers that use them. Storage, training and inference all
// follow it. Whatever a tuning adds comes after the model's own tensors, which keep their slots and offsets.
struct TensorTable {
  explicit TensorTable(const Architecture& architecture, const Tuning& tuning = {});

  // The slots of the tensors that are trained, or of the others.
  [[nodiscard]] std::vector<TensorSlot> slots(bool trained) const;
  [[nodiscard]] bool trains_encoder() const;  // or the embeddings that it reads

  std::vector<TensorSpec> tensors;
  Stack encoder{Side::source};
  Stack decoder{Side::target};
  TensorSlot output = 0;
  std::optional<TensorSlot> output_bias;
  std::size_t own_tensors = 0;
  std::int64_t parameters = 0;  // in those
  std::int64_t trained_parameters = 0;
  std::int64_t buffer_size = 0;  // each tensor starts on a multiple of 16 values, after zeros
  std::int64_t trained_size = 0;
};

}  // namespace verto::model
