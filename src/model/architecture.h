#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/options.h"
#include "common/tokens.h"
#include "model/limits.h"
#include "verto/diagnostic.h"

namespace verto::model {

enum class NormPlacement { pre, post };  // pre also ends each stack with a norm
enum class NormType { layer, rms };
enum class Activation { relu, gelu, swish, gelu_tanh };
enum class Tying {
  all,
  target,
  none,
  inputs
};  // inputs: both stacks read one table, and the output has its own
// All sines then all cosines, or alternating. fairseq has halves, with its own frequencies, from position 2.
enum class PositionLayout { halves, interleaved, fairseq };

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
  std::int64_t head_size = 0;  // 0: the width over the heads
  bool linear_bias = true;
  bool scale_scores = true;  // attention scores are divided by the root of the head size
  // Either of these two takes the place of the sinusoids.
  std::int64_t learned_positions = 0;  // rows of each stack's table; later positions share the last
  std::int64_t relative_buckets = 0;   // of T5's bias on self-attention
  std::int64_t relative_max_distance = 128;
  bool embedding_norm = false;  // after positions are added
  double output_scale = 1;      // on the decoder's last states

  [[nodiscard]] std::int64_t head_width() const { return head_size > 0 ? head_size : width / heads; }
  [[nodiscard]] std::int64_t attention_width() const { return head_size > 0 ? heads * head_size : width; }
  [[nodiscard]] bool has_sinusoids() const { return learned_positions == 0 && relative_buckets == 0; }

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
  visit("heads", &A::heads, Size{1, max_width},
        "Attention heads; must divide width, unless head_size is set");
  visit("feed_forward", &A::feed_forward, Size{1, max_feed_forward}, "Inner size of the feed-forward blocks");
  visit("source_vocab", &A::source_vocab, Size{1, max_vocab}, "");
  visit("target_vocab", &A::target_vocab, Size{1, max_vocab}, "");
  visit("norm", &A::norm, Choices<NormPlacement>{{"pre", NormPlacement::pre}, {"post", NormPlacement::post}},
        "Normalization before each block, or after its residual sum");
  visit("norm_epsilon", &A::norm_epsilon, Range<double>{1e-30, 1}, "");
  visit("activation", &A::activation,
        Choices<Activation>{{"relu", Activation::relu},
                            {"gelu", Activation::gelu},
                            {"swish", Activation::swish},
                            {"gelu_tanh", Activation::gelu_tanh}},
        "Activation in the feed-forward blocks");
  visit("tie_embeddings", &A::tie_embeddings, tying_choices(), "");
  visit("position_layout", &A::position_layout,
        Choices<PositionLayout>{{"halves", PositionLayout::halves},
                                {"interleaved", PositionLayout::interleaved},
                                {"fairseq", PositionLayout::fairseq}},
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
  using A = Architecture;
  using Size = Range<std::int64_t>;
  visit("head_size", &A::head_size, Size{0, max_head_size},
        "The size of each attention head; 0 is width over heads");
  visit("linear_bias", &A::linear_bias, ByType{}, "");
  visit("scale_scores", &A::scale_scores, ByType{}, "");
  visit("learned_positions", &A::learned_positions, Size{0, max_positions}, "");
  visit("relative_buckets", &A::relative_buckets, Size{0, max_positions}, "");
  visit("relative_max_distance", &A::relative_max_distance, Size{1, max_positions}, "");
  visit("embedding_norm", &A::embedding_norm, ByType{}, "");
  visit("output_scale", &A::output_scale, Range<double>{1e-6, 1e6}, "");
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

// The sizes that cannot go with the others. Each origin is a key.
std::vector<Evidence> impossible_sizes(const Architecture& architecture);

}  // namespace verto::model
