#pragma once

#include <ATen/core/Tensor.h>

namespace verto::libtorch::gpu {

// The gradient of the sum of both directed KL divergences between two passes. `logits` and the result are
// [2 * tokens, vocab], the first pass and then the second.
at::Tensor divergence_gradient(const at::Tensor& logits, const at::Tensor& banned_ids);

}  // namespace verto::libtorch::gpu
