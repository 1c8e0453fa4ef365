#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <string_view>
#include "cpu/kernels/inference_kernels.h"
#include "model/int8_weights.h"

namespace verto::cpu {

enum class EnginePrecision { int8, float32 };

// [columns, depth], in the panels of the weights' Arithmetic.
struct PackedMatrix {
  const std::byte* panels = nullptr;
  std::size_t columns = 0;
  std::size_t depth = 0;
};

// A model's tensors in the form that the kernels read, in one block of memory.
class EngineWeights {
 public:
  // Packs the weights as they come, so that a float32 copy of the whole never exists.
  EngineWeights(model::Architecture architecture, const model::WeightStream& weights,
                EnginePrecision precision);
  // Reads the file in place, if its panels are this processor's.
  EngineWeights(model::Architecture architecture, const model::Int8Weights& file);

  // As Int8Weights holds them, if they are int8.
  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(block_.get()), layout_.bytes};
  }

  [[nodiscard]] const model::Architecture& architecture() const { return architecture_; }
  [[nodiscard]] const model::TensorTable& table() const { return table_; }
  [[nodiscard]] const InferenceKernels& kernels() const { return kernels_; }
  [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }

  [[nodiscard]] PackedMatrix matrix(model::TensorSlot slot) const;
  // A bias, a gain or a table, followed by zeros up to a whole panel. No slot gives zeros, as the bias of any
  // layer.
  [[nodiscard]] const float* vector(std::optional<model::TensorSlot> slot) const;
  // out[width] += scale * embedding[token]
  void add_embedding(float* out, model::TensorSlot slot, TokenId token, float scale) const;

 private:
  EngineWeights(model::Architecture architecture, EnginePrecision precision);

  model::Architecture architecture_;
  model::TensorTable table_;
  const InferenceKernels& kernels_;
  const Arithmetic& arithmetic_;
  model::PackedLayout layout_;
  std::vector<float> zeros_;
  std::shared_ptr<const std::byte> block_;
};

// Zeros, in huge pages where the system grants them: every step reads all of the decoder's weights.
std::shared_ptr<std::byte> map_zeros(std::size_t bytes);

}  // namespace verto::cpu
