#include "training/backend.h"

#include <cmath>

#include "common/backend_library.h"
#include "training/early_stopping.h"

namespace verto::training {

bool Gradient::is_sound(std::int64_t target_tokens) const {
  return loss < implausible_loss * static_cast<double>(target_tokens) && std::isfinite(norm);
}

Gradient TrainingBackend::take_step(const data::Update& update, std::int64_t step, const UpdateRule& rule,
                                    const std::function<void()>& /*meanwhile*/) {
  const Gradient gradient = compute_gradient(update, step);
  if (gradient.is_sound(update.target_tokens)) {
    const bool is_clipped = rule.clip_norm > 0 && gradient.norm > rule.clip_norm;
    apply_gradient(is_clipped ? rule.clip_norm / gradient.norm : 1, rule.learning_rate, rule.update_number);
  }
  return gradient;
}

const TrainingEntry& libtorch_training() {
  return *static_cast<const TrainingEntry*>(libtorch_entry_point("verto_training_entry"));
}

}  // namespace verto::training
