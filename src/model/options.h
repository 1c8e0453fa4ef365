#pragma once

#include <cstdint>
#include <optional>

#include "common/options.h"
#include "model/architecture.h"

namespace verto {

enum class Preset { tiny, small, base, big };
Choices<Preset> preset_choices();

// The `model` section. Loading a config fills the keys that the user left out from the preset.
struct ModelOptions {
  Preset preset = Preset::small;
  std::int64_t encoder_layers = 0;
  std::int64_t decoder_layers = 0;
  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t feed_forward = 0;
  NormPlacement norm = NormPlacement::pre;
  Activation activation = Activation::relu;
  double dropout = 0.1;
  std::optional<double> attention_dropout;
  std::optional<double> activation_dropout;
  std::optional<Tying> tie_embeddings;

  void declare(OptionSet& options);
};

}  // namespace verto
