#pragma once

#include <cstdint>
#include <optional>

#include "common/options.h"
#include "model/architecture.h"

namespace verto::model {

enum class Preset { tiny, quick, compact, small, base, big, student };
Choices<Preset> preset_choices();

// The `model` section. Loading a config fills the keys that the user left out from the preset.
struct ModelOptions {
  Preset preset = Preset::small;
  Architecture architecture;  // only the fields that are keys count
  double dropout = 0.1;
  std::optional<double> attention_dropout;
  std::optional<double> activation_dropout;
  std::optional<Tying> tie_embeddings;

  void declare(OptionSet& options);

  // `base`, with the values of this section's keys.
  [[nodiscard]] Architecture applied_to(Architecture base) const;
};

}  // namespace verto::model
