#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "cpu/kernels/inference_kernels.h"
#include "model/tensor_table.h"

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
  EngineWeights(model::Architecture architecture, EnginePrecision precision);

  // Takes whole rows of a tensor, from its value number `first` on. Every row must be stored once.
  void store(model::TensorSlot slot, std::size_t first, std::span<const float> values);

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
  // A matrix lies in the block as panels, and embeddings are read back from those. A vector lies as it is.
  struct Place {
    std::size_t offset = 0;
    std::size_t rows = 0;  // 0 for a vector
    std::size_t depth = 0;
  };

  [[nodiscard]] std::byte* panel_of(const Place& place, std::size_t row) const;

  model::Architecture architecture_;
  model::TensorTable table_;
  const InferenceKernels& kernels_;
  const Arithmetic& arithmetic_;
  std::size_t zeros_offset_ = 0;
  std::vector<Place> places_;  // by slot
  std::shared_ptr<std::byte> block_;
};

}  // namespace verto::cpu
