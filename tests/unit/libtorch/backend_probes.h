#pragma once

#include <cmath>
#include <vector>

#include "support/small_model.h"
#include "training/backend.h"

namespace verto::testing {

using Backend = std::unique_ptr<TrainingBackend>;

inline Backend with_random_weights(Backend backend, const Architecture& architecture,
                                   const Tuning& tuning = {}) {
  backend->write_tensors([&](const TrainingTensors<float>& tensors) {
    std::ranges::copy(random_weights(architecture, tuning), tensors.weights.begin());
  });
  return backend;
}

inline Backend open_on(const Placement& placement, const Architecture& architecture,
                       const Objective& objective, const Tuning& tuning = {}) {
  return with_random_weights(
      libtorch_training().open(architecture, objective, {}, placement, lone_worker(), tuning), architecture,
      tuning);
}

inline std::vector<float> weights_of(const TrainingBackend& backend) {
  std::vector<float> weights;
  backend.read_tensors(
      [&](const auto& tensors) { weights.assign(tensors.weights.begin(), tensors.weights.end()); });
  return weights;
}

// A fresh backend's first step. Its first moment is a tenth of the gradient that was applied.
struct FirstStep {
  FirstStep(TrainingBackend& backend, const Update& update, double clip_norm = 0)
      : stats(backend.take_step(update, 1, {1e-3, 1, clip_norm}, [] {})) {
    backend.read_tensors([&](const auto& tensors) {
      moment.assign(tensors.first_moment.begin(), tensors.first_moment.end());
    });
  }

  // The largest relative error of the loss, the norm and each tensor's gradient; NaN if any is.
  [[nodiscard]] double distance_from(const FirstStep& expected, const Architecture& architecture,
                                     const Tuning& tuning = {}) const {
    std::vector<float> errors{static_cast<float>((stats.loss / expected.stats.loss) - 1),
                              static_cast<float>((stats.norm / expected.stats.norm) - 1)};
    for (const TensorSpec& spec : TensorTable(architecture, tuning).tensors) {
      if (!spec.trained_offset) continue;
      double error = 0;
      double size = 1e-20;
      for (std::int64_t at = *spec.trained_offset; at < *spec.trained_offset + spec.shape.count(); ++at) {
        error += std::pow(moment[at] - expected.moment[at], 2);
        size += std::pow(expected.moment[at], 2);
      }
      errors.push_back(static_cast<float>(std::sqrt(error / size)));
    }
    return largest_difference(errors, std::vector<float>(errors.size()));
  }

  Gradient stats;
  std::vector<float> moment;
};

// The mean loss at each of `steps` steps on one update.
inline std::vector<float> loss_curve(TrainingBackend& backend, const Update& update, int steps) {
  std::vector<float> curve;
  for (int step = 1; step <= steps; ++step) {
    const Gradient gradient = backend.take_step(update, step, {3e-3, step, 1}, [] {});
    curve.push_back(static_cast<float>(gradient.loss / static_cast<double>(update.target_tokens)));
  }
  return curve;
}

}  // namespace verto::testing
