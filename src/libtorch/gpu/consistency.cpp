#include "libtorch/gpu/consistency.h"

namespace verto::libtorch::gpu {

// With p a pass's distribution, q the other's and g its logits less the other's, the gradient is
// p (g - the mean of g under p) + p - q.
at::Tensor divergence_gradient(const at::Tensor& logits, const at::Tensor& banned_ids) {
  const std::int64_t tokens = logits.size(0) / 2;
  const at::Tensor probabilities = logits.softmax(1);
  at::Tensor gradient = logits.sub(logits.roll(tokens, 0));
  if (banned_ids.numel() > 0) gradient.index_fill_(1, banned_ids, 0);  // infinity less infinity
  gradient.mul_(probabilities);
  const at::Tensor mean_gap = gradient.sum(1, /*keepdim=*/true);  // [2 * tokens, 1]
  return gradient.addcmul_(probabilities, mean_gap, -1)
      .add_(probabilities.sub(probabilities.roll(tokens, 0)));
}

}  // namespace verto::libtorch::gpu
