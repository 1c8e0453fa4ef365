#include "model/options.h"

#include "model/limits.h"

namespace verto {

Choices<Preset> preset_choices() {
  return {{"tiny", Preset::tiny}, {"small", Preset::small}, {"base", Preset::base}, {"big", Preset::big}};
}

void ModelOptions::declare(OptionSet& options) {
  options.add("preset", preset, preset_choices(), "The sizes to start from; the keys below override them");
  options.add("encoder_layers", encoder_layers, {1, max_layers}, "Layers in the encoder");
  options.add("decoder_layers", decoder_layers, {1, max_layers}, "Layers in the decoder");
  options.add("width", width, {1, max_width}, "Size of each token's vector");
  options.add("heads", heads, {1, max_width}, "Attention heads; must divide width");
  options.add("feed_forward", feed_forward, {1, max_feed_forward}, "Inner size of the feed-forward blocks");
  options.add("norm", norm, norm_choices(),
              "Layer normalization before each block, or after its residual sum");
  options.add("activation", activation, activation_choices(), "Activation in the feed-forward blocks");
  options.add("dropout", dropout, {0, 0.9}, "Dropout on embeddings and on each block's output");
  options.add("attention_dropout", attention_dropout, {0, 0.9},
              "Dropout on attention weights; auto is dropout, but at most 0.1");
  options.add("activation_dropout", activation_dropout, {0, 0.9},
              "Dropout inside the feed-forward blocks; auto is dropout, but at most 0.1");
  options.add("tie_embeddings", tie_embeddings, tying_choices(),
              "Which embeddings share the output layer's matrix; auto is the most that the tokenizers allow");
}

}  // namespace verto
