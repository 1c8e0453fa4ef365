#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "cpu/kernels/kernels.h"
#include "cpu/training/products.h"
#include "model/dropout_sites.h"

namespace verto::cpu {

// What all layers of the pass share: the model, the current batch, and working space.
class Context {
 public:
  Context(model::Architecture model, const model::Objective& training_objective, std::span<float> weights,
          std::span<float> gradients, const Multiplier& products);

  void begin(const data::Batch& batch, std::int64_t step);

  // A vector is a matrix of one row.
  [[nodiscard]] Matrix weight(model::TensorSlot slot) const { return view(weights_, slot); }
  [[nodiscard]] Matrix gradient(model::TensorSlot slot) const { return view(gradients_, slot); }

  [[nodiscard]] const data::PackedSentences& sentences(Side side) const {
    return side == Side::source ? batch_->source : batch_->target;
  }
  [[nodiscard]] DropoutSite dropout(const model::Site& site) const;

  // Calls `body(row, sums)`, which adds the row's part of the gradients of `slots`, all vectors of one size,
  // to the rows of `sums`. Each thread has sums of its own, added up in order, so the result is repeatable.
  template <typename Body>
  void sum_over_rows(std::int64_t rows, std::initializer_list<model::TensorSlot> slots, const Body& body) {
    const auto count = std::ssize(slots);
    const Matrix sums = cleared_sums(slots);
    runtime.share_out(rows,
                      [&](int thread, std::int64_t row) { body(row, sums.slice(thread * count, count)); });
    add_sums(sums, slots);
  }

  const model::Architecture architecture;
  const model::TensorTable table;
  const model::Objective objective;
  const Multiplier multiplier;
  const Runtime& runtime = multiplier.runtime;
  const Kernels& kernel = kernels();

  // Working space, each valid only while one block runs.
  Buffer branch;               // [tokens, width]: a block's output, or its gradient, or its input's
  Buffer inner_gradient;       // of the input of a block's last linear map
  Buffer projection_gradient;  // of queries, keys and values
  Buffer key_value_gradient;   // of the source's keys and values
  Buffer attention_scratch;    // a row for each thread

 private:
  [[nodiscard]] Matrix view(std::span<float> buffer, model::TensorSlot slot) const;
  Matrix cleared_sums(std::initializer_list<model::TensorSlot> slots);
  void add_sums(Matrix sums, std::initializer_list<model::TensorSlot> slots) const;

  std::span<float> weights_;
  std::span<float> gradients_;
  const data::Batch* batch_ = nullptr;
  std::vector<std::uint64_t> source_keys_;
  std::vector<std::uint64_t> target_keys_;
  Buffer sums_;
};

}  // namespace verto::cpu
