#pragma once

#include <cstdint>

namespace verto::model {

// What is minimized: the label-smoothed cross-entropy of the model under dropout.
struct Objective {
  double dropout = 0;
  double attention_dropout = 0;
  double activation_dropout = 0;
  double label_smoothing = 0;
  std::uint64_t seed = 0;
  // Above 0, each batch passes twice (R-Drop). The objective is then the mean of the two cross-entropies,
  // plus this times the mean of the two directed KL divergences between the passes. A reported loss is the
  // passes' mean.
  double consistency = 0;
};

}  // namespace verto::model
