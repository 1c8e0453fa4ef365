#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "common/options.h"
#include "common/tokens.h"

namespace verto {

enum class NormPlacement { pre, post };  // pre also ends each stack with a norm
enum class Activation { relu, gelu, swish };
enum class Tying { all, target, none };
enum class PositionLayout { halves, interleaved };  // all sines then all cosines, or alternating

Choices<NormPlacement> norm_choices();
Choices<Activation> activation_choices();
Choices<Tying> tying_choices();
Choices<PositionLayout> position_layout_choices();

// Everything that decides what a set of weights computes.
struct Architecture {
  std::int64_t encoder_layers = 0;
  std::int64_t decoder_layers = 0;
  std::int64_t width = 0;
  std::int64_t heads = 0;
  std::int64_t feed_forward = 0;
  std::int64_t source_vocab = 0;
  std::int64_t target_vocab = 0;
  NormPlacement norm = NormPlacement::pre;
  double norm_epsilon = 1e-5;
  Activation activation = Activation::relu;
  Tying tie_embeddings = Tying::all;
  PositionLayout position_layout = PositionLayout::halves;
  double embedding_scale = 1;
  bool output_bias = true;

  std::optional<TokenId> source_end;     // appended to each source
  std::optional<TokenId> decoder_start;  // unset: the decoder starts from a zero embedding
  TokenId target_end = 0;
  TokenIds banned_ids;  // target ids whose logits are minus infinity before the softmax

  bool operator==(const Architecture&) const = default;
};

// [positions, width]: sines and cosines at frequencies 10000^(-i / (width / 2)), from position 0.
std::vector<float> position_table(const Architecture& architecture, std::int64_t positions);

}  // namespace verto
