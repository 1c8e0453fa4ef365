#pragma once

#include "libtorch/transformer.h"
#include "training/memory_forecast.h"

namespace verto::libtorch::gpu {

// The projection to the vocabulary, the smoothed loss and their gradients, differentiated by hand. Only two
// arrays of rows x vocabulary exist at once, both in the working precision, and none outlives its tile.
class OutputLayer {
 public:
  // `weights` and the float32 `gradients` are by slot. `loss` is one float64.
  OutputLayer(const Transformer& model, const std::vector<at::Tensor>& weights,
              const std::vector<at::Tensor>& gradients, at::Tensor loss, const model::Objective& objective,
              std::int64_t tile_logits = training::gpu_tile_logits);

  // Adds to the loss and to the layer's own gradients, and returns the gradient of `states`, [tokens, width].
  // `is_real`, [tokens], is 0 for rows that must add nothing and 1 for the rest. With a consistency loss,
  // `states` are those of two passes, one after the other.
  [[nodiscard]] at::Tensor differentiate(const at::Tensor& states, const at::Tensor& targets,
                                         const at::Tensor& is_real) const;

 private:
  // [rows, vocab]; `targets` and `counts`, each row's part in the loss, are [rows, 1].
  [[nodiscard]] at::Tensor logit_gradient(const at::Tensor& states, const at::Tensor& targets,
                                          const at::Tensor& counts) const;

  const Transformer& model_;
  at::Tensor weight_;  // [vocab, width]
  // Each is undefined unless there is such a tensor, and it is trained.
  at::Tensor weight_gradient_;
  at::Tensor bias_gradient_;
  at::Tensor new_rows_;
  at::Tensor new_rows_gradient_;
  at::Tensor loss_;
  double smoothing_;
  double consistency_;
  std::int64_t tile_logits_;
};

}  // namespace verto::libtorch::gpu
