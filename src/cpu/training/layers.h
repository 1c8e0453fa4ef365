#pragma once

#include "cpu/training/context.h"

namespace verto::cpu {

// output = input weight^T + bias
void project(const Context& context, const model::Linear& slots, Matrix output, Matrix input);
void project_backward(Context& context, const model::Linear& slots, Matrix input_gradient, Write write,
                      Matrix output_gradient, Matrix input);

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
  Embedding(Context& context, Side side, model::TensorSlot slot)
      : context_(context), site_{model::Site::Kind::embedding, side, slot} {}

  void forward(Matrix stream);
  void backward(Matrix gradient);

 private:
  static constexpr TokenId zero_embedding = -1;

  Context& context_;
  model::Site site_;
  TokenIds inputs_;                      // [tokens]
  std::vector<std::int32_t> positions_;  // [tokens]
  std::vector<float> position_table_;    // [positions, width]; grows on demand
};

}  // namespace verto::cpu
