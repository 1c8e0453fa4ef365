#pragma once

#include "cpu/training/context.h"
#include "model/positions.h"

namespace verto::cpu {

class NormLayer {
 public:
  NormLayer(Context& context, const model::Norm& slots) : context_(context), slots_(slots) {}

  void forward(Matrix output, Matrix input);  // they may be the same
  // Turns the output's gradient into the input's, in place, and also adds that to `sum`, if given.
  void backward(Matrix gradient, Matrix sum = {});

 private:
  [[nodiscard]] NormalizedRow kept(std::int64_t row) const;

  Context& context_;
  model::Norm slots_;
  Buffer standardized_;        // [tokens, width]
  Buffer inverse_deviations_;  // [tokens, 1]
};

// Scaled embeddings plus positions, under dropout. The target side is fed the token before.
class Embedding {
 public:
  Embedding(Context& context, const model::Stack& stack);

  void forward(Matrix stream);
  void backward(Matrix gradient);

 private:
  static constexpr TokenId zero_embedding = -1;

  // Adds each token's gradient to the row of `slot` that `rows` names, less `first_row`, if that is not
  // negative.
  void scatter(Matrix gradient, std::optional<model::TensorSlot> slot, const std::vector<std::int32_t>& rows,
               std::int64_t first_row, float scale) const;
  void drop(Matrix values) const;
  [[nodiscard]] std::int64_t first_new_row() const;

  Context& context_;
  model::Site site_;
  std::optional<model::TensorSlot> learned_positions_;
  std::optional<model::TensorSlot> new_rows_;
  std::optional<NormLayer> norm_;
  TokenIds inputs_;                      // [tokens]
  std::vector<std::int32_t> positions_;  // [tokens]
  std::vector<float> position_table_;    // [positions, width]; grows on demand
};

// T5's bias on self-attention, which all layers of a stack share.
class RelativeBias {
 public:
  RelativeBias(Context& context, Side side, model::TensorSlot slot)
      : context_(context), side_(side), slot_(slot) {}

  void begin();  // a batch
  // Both are indexed by distance. Each sentence sums a gradient of its own, so threads cannot change the
  // result.
  [[nodiscard]] const float* of_head(std::int64_t head) const { return values_.of_head(head); }
  [[nodiscard]] float* gradient_of(std::int64_t sentence, std::int64_t head);  // null if the bias is frozen
  void backward();                                                             // after every layer's

 private:
  Context& context_;
  Side side_;
  model::TensorSlot slot_;
  model::BiasByDistance values_;
  std::vector<float> gradients_;  // [sentences][heads, 2 * its length]
};

}  // namespace verto::cpu
