#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/options.h"
#include "common/tokens.h"
#include "model/limits.h"

namespace verto::model {

enum class NormPlacement { pre, post };  // pre also ends each stack with a norm
enum class NormType { layer, rms };
enum class Activation { relu, gelu, swish };
enum class Tying { all, target, none };
enum class PositionLayout { halves, interleaved };  // all sines then all cosines, or alternating

Choices<Tying> tying_choices();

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

  NormType norm_type = NormType::layer;
  bool gated = false;

  bool operator==(const Architecture&) const = default;
};

// Marks a field that holds a flag or token ids, and so needs no range or choices.
struct ByType {};

// The one list of the fields: `visit(key, member, limits, help)`. YAML, model.json, comparison, inheritance
// and the reference page all follow it. A field with help is also a key of the `model` section.
template <typename Visit>
void for_each_core_field(const Visit& visit) {
  using A = Architecture;
  using Size = Range<std::int64_t>;
  visit("encoder_layers", &A::encoder_layers, Size{1, max_layers}, "Layers in the encoder");
  visit("decoder_layers", &A::decoder_layers, Size{1, max_layers}, "Layers in the decoder");
  visit("width", &A::width, Size{1, max_width}, "The model dimension: the size of each token's vector");
  visit("heads", &A::heads, Size{1, max_width}, "Attention heads; must divide width");
  visit("feed_forward", &A::feed_forward, Size{1, max_feed_forward}, "Inner size of the feed-forward blocks");
  visit("source_vocab", &A::source_vocab, Size{1, max_vocab}, "");
  visit("target_vocab", &A::target_vocab, Size{1, max_vocab}, "");
  visit("norm", &A::norm, Choices<NormPlacement>{{"pre", NormPlacement::pre}, {"post", NormPlacement::post}},
        "Normalization before each block, or after its residual sum");
  visit("norm_epsilon", &A::norm_epsilon, Range<double>{1e-30, 1}, "");
  visit("activation", &A::activation,
        Choices<Activation>{
            {"relu", Activation::relu}, {"gelu", Activation::gelu}, {"swish", Activation::swish}},
        "Activation in the feed-forward blocks");
  visit("tie_embeddings", &A::tie_embeddings, tying_choices(), "");
  visit("position_layout", &A::position_layout,
        Choices<PositionLayout>{{"halves", PositionLayout::halves},
                                {"interleaved", PositionLayout::interleaved}},
        "");
  visit("embedding_scale", &A::embedding_scale, Range<double>{1e-6, 1e6}, "");
  visit("output_bias", &A::output_bias, ByType{}, "");
  visit("source_end", &A::source_end, ByType{}, "");
  visit("decoder_start", &A::decoder_start, ByType{}, "");
  visit("target_end", &A::target_end, ByType{}, "");
  visit("banned_ids", &A::banned_ids, ByType{}, "");
}

// Features that only the general pass must support. Other executors and the exports decline a model that uses
// one, unless they name it to unsupported_features.
template <typename Visit>
void for_each_feature(const Visit& visit) {
  visit("norm_type", &Architecture::norm_type,
        Choices<NormType>{{"layer", NormType::layer}, {"rms", NormType::rms}},
        "LayerNorm, or RMSNorm, which subtracts no mean and adds no bias");
  visit("gated", &Architecture::gated, ByType{},
        "Multiply the feed-forward activation by a second projection: SwiGLU with swish, GEGLU with gelu");
}

template <typename Visit>
void for_each_field(const Visit& visit) {
  for_each_core_field(visit);
  for_each_feature(visit);
}

// The keys of the features that are not at their defaults, apart from the `supported` ones.
std::vector<std::string> unsupported_features(const Architecture& architecture,
                                              const std::set<std::string>& supported = {});

// Adds the fields that are keys of the `model` section.
void declare_keys(Architecture& architecture, OptionSet& options);

// [positions, width]: sines and cosines at frequencies 10000^(-i / (width / 2)), from position 0.
std::vector<float> position_table(const Architecture& architecture, std::int64_t positions);

}  // namespace verto::model
