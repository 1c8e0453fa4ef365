#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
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
          std::span<float> gradients, const Multiplier& products, const model::Tuning& tuning);

  void begin(const data::Batch& batch, std::int64_t step);

  // A vector is a matrix of one row.
  [[nodiscard]] Matrix weight(model::TensorSlot slot) const {
    return view(weights_, slot, table.tensors[slot].offset);
  }
  // Only of a tensor that is trained.
  [[nodiscard]] Matrix gradient(model::TensorSlot slot) const {
    return view(gradients_, slot, table.tensors[slot].trained_offset.value());
  }
  [[nodiscard]] bool trains(std::optional<model::TensorSlot> slot) const {
    return slot && table.tensors[*slot].trained_offset;
  }
  // Zeros for a layer that has none.
  [[nodiscard]] const float* bias(std::optional<model::TensorSlot> slot) const {
    return slot ? weight(*slot).data : zeros_.data();
  }

  [[nodiscard]] const data::PackedSentences& sentences(Side side) const {
    return side == Side::source ? batch_->source : batch_->target;
  }
  [[nodiscard]] const data::SoftmaxSample& softmax_sample() const { return batch_->softmax; }
  [[nodiscard]] DropoutSite dropout(const model::Site& site) const;

  using Slots = std::initializer_list<std::optional<model::TensorSlot>>;

  // Calls `body(row, sums)`, which adds the row's part of the gradients of `slots`, all vectors of `size`, to
  // the rows of `sums`. Each thread has sums of its own, added up in order, so the result is repeatable.
  template <typename Body>
  void sum_over_rows(std::int64_t rows, std::int64_t size, Slots slots, const Body& body) {
    const auto count = std::ssize(slots);
    const Matrix sums = cleared_sums(count, size);
    runtime.share_out(rows,
                      [&](int thread, std::int64_t row) { body(row, sums.slice(thread * count, count)); });
    add_sums(sums, slots);
  }

  // Calls `body(token)` for each whose row, `rows[token]`, may be added to without a race.
  template <typename Body>
  void scatter_rows(std::span<const TokenId> rows, const Body& body) const {
    const int threads = runtime.threads();
    runtime.for_rows(threads, [&](std::int64_t thread) {
      for (std::int64_t token = 0; token < std::ssize(rows); ++token) {
        if ((rows[token] + threads) % threads == thread) body(token);
      }
    });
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
  Buffer low_rank;             // what lies between an adapter's factors, or its gradient

 private:
  [[nodiscard]] Matrix view(std::span<float> buffer, model::TensorSlot slot, std::int64_t offset) const;
  Matrix cleared_sums(std::int64_t count, std::int64_t size);
  void add_sums(Matrix sums, Slots slots) const;

  std::span<float> weights_;
  std::span<float> gradients_;
  const data::Batch* batch_ = nullptr;
  std::vector<std::uint64_t> source_keys_;
  std::vector<std::uint64_t> target_keys_;
  std::vector<float> zeros_;
  Buffer sums_;
};

}  // namespace verto::cpu
