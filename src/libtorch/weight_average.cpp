#include "libtorch/weight_average.h"

#include <algorithm>

#include "libtorch/tensors.h"

namespace verto::libtorch {

WeightAverage::WeightAverage(const model::Architecture& architecture, at::Tensor weights, double decay,
                             int threads)
    : decay_(decay),
      weights_(std::move(weights)),
      values_(weights_.new_zeros(weights_.sizes())),
      inference_(architecture, tensor_views(model::TensorTable(architecture), values_), threads) {}

void WeightAverage::follow(std::int64_t update_number, const std::optional<at::Tensor>& skip) {
  // The ramp keeps the average to about the last tenth of the updates, so that early ones do not linger.
  const double share = std::max(1 - decay_, 9 / (10 + static_cast<double>(update_number)));
  if (skip) {
    values_.lerp_(weights_, skip->neg().add(1).mul(share));
  } else {
    values_.lerp_(weights_, share);
  }
}

}  // namespace verto::libtorch
