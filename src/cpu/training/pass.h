#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cpu/training/attention.h"
#include "cpu/training/output_layer.h"

namespace verto::cpu {

// The encoder or the decoder.
class StackPass {
 public:
  StackPass(Context& context, const model::Stack& stack, const Encoded& encoded);

  void forward(Matrix stream);
  void backward(Matrix gradient);

 private:
  void scale_output(Matrix values) const;

  const Runtime& runtime_;
  float output_scale_;
  Embedding embedding_;
  std::optional<RelativeBias> relative_bias_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::optional<NormLayer> final_norm_;
};

// The Transformer's forward and backward pass, written out for the CPU: matrix products, with
// everything between them fused into vector kernels. Tests hold it to automatic gradients.
class Pass {
 public:
  // `weights` is [buffer_size] and `gradients` is [trained_size], as the tuned TensorTable says.
  Pass(const model::Architecture& architecture, const model::Objective& objective, std::span<float> weights,
       std::span<float> gradients, const Multiplier& multiplier = {}, const model::Tuning& tuning = {});

  // Other models are trained by the general pass.
  static bool supports(const model::Architecture& architecture) {
    return model::unsupported_features(
               architecture,
               {"norm_type", "gated", "head_size", "linear_bias", "scale_scores", "learned_positions",
                "relative_buckets", "relative_max_distance", "embedding_norm", "output_scale"})
        .empty();
  }

  // Adds `weight` times the gradient of the batch's summed objective to the gradient buffer. Returns the
  // sum of the target tokens' negative log-probabilities.
  double accumulate(const data::Batch& batch, double weight, std::int64_t step);

 private:
  double run(const data::Batch& batch, double weight, std::int64_t step);

  Context context_;
  Encoded encoded_;
  Buffer decoded_;  // [target tokens, width]: the decoder's stream, and then its gradient
  StackPass encoder_;
  StackPass decoder_;
  OutputLayer output_;
  bool trains_encoder_;
};

}  // namespace verto::cpu
