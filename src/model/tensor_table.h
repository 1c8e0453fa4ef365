#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/sublayers.h"
#include "verto/shape.h"

namespace verto::model {

enum class TensorRole { embedding, matrix, bias, gain };

struct TensorSpec {
  std::string name;
  Shape shape;
  TensorRole role = TensorRole::matrix;
  std::int64_t offset = 0;  // in values, into the model's one flat buffer
};

// The one list of a model's tensors, and the sublayers that use them. Storage, training and inference all
// follow it.
struct TensorTable {
  explicit TensorTable(const Architecture& architecture);

  std::vector<TensorSpec> tensors;
  Stack encoder{Side::source};
  Stack decoder{Side::target};
  TensorSlot output = 0;
  std::optional<TensorSlot> output_bias;

  std::int64_t parameters = 0;
  std::int64_t buffer_size = 0;  // a little more: each tensor starts on a multiple of 16 values, after zeros
};

}  // namespace verto::model
