#include "convert/ctranslate2/variables.h"
#include "model/positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace verto::convert {
namespace {

std::int8_t ct2_flag(bool value) {
  return value ? 1 : 0;
}

std::int8_t ct2_activation(model::Activation activation) {
  switch (activation) {
    case model::Activation::relu:
      return 0;
    case model::Activation::swish:
      return 2;
    case model::Activation::gelu:
      return 3;
    case model::Activation::gelu_tanh:
      return 1;
  }
  return 0;
}

}  // namespace

std::int64_t ct2_positions(const model::ModelInfo& info) {
  constexpr std::int64_t fewest_positions = 1024;
  if (info.architecture.learned_positions > 0) return info.architecture.learned_positions;
  const double longest_target =
      static_cast<double>(info.text.longest_source) * std::clamp(info.text.length_ratio, 1.0, 50.0);
  return std::max(fewest_positions, 2 * static_cast<std::int64_t>(longest_target));
}

std::vector<Evidence> ct2_size_obstacles(const model::ModelInfo& info) {
  const model::Architecture& architecture = info.architecture;
  std::vector<Evidence> obstacles;
  for (const std::string& key :
       model::unsupported_features(architecture, {"norm_type", "gated", "head_size", "linear_bias",
                                                  "scale_scores", "learned_positions", "relative_buckets",
                                                  "relative_max_distance", "embedding_norm", "output_scale"}))
    obstacles.push_back({"architecture." + key, "is not exported to this format"});

  if (architecture.heads > INT16_MAX) {
    obstacles.push_back({"architecture.heads", fmt::format("is {}, and the format holds at most {}",
                                                           architecture.heads, INT16_MAX)});
  }
  if (ct2_positions(info) * architecture.width > max_ct2_tensor_values) {
    obstacles.push_back({"training.longest_source", "makes a table of positions of 4 GiB or more"});
  }
  const model::TensorTable table(architecture);
  const model::TensorSpec& largest = *std::ranges::max_element(
      table.tensors, {}, [](const model::TensorSpec& spec) { return spec.shape.count(); });
  if (largest.shape.count() > max_ct2_tensor_values) {
    obstacles.push_back({"architecture", fmt::format("makes {} {}, and a tensor must be under 4 GiB",
                                                     largest.name, to_string(largest.shape))});
  }
  return obstacles;
}

Ct2Transformer::Ct2Transformer(const model::ModelInfo& info, std::span<const float> weights)
    : architecture_(info.architecture),
      table_(architecture_),
      weights_(weights),
      positions_(model::position_table(architecture_, ct2_positions(info))) {
  add_stack("encoder", table_.encoder);
  variables_["encoder/embeddings_0/weight"] = tensor(table_.encoder.embedding);
  variables_["encoder/embeddings_merge"] = std::int8_t{0};
  variables_["encoder/multi_query_attention"] = ct2_flag(false);

  add_stack("decoder", table_.decoder);
  variables_["decoder/embeddings/weight"] = tensor(table_.decoder.embedding);
  variables_["decoder/start_from_zero_embedding"] = ct2_flag(!architecture_.decoder_start);
  variables_["decoder/alignment_layer"] = std::int16_t{-1};
  variables_["decoder/alignment_heads"] = std::int16_t{1};
  for (const char* unused :
       {"decoder/alibi", "decoder/alibi_use_positive_positions", "decoder/scale_alibi"}) {
    variables_[unused] = ct2_flag(false);
  }
  if (architecture_.output_scale != 1)
    variables_["decoder/scale_outputs"] = static_cast<float>(architecture_.output_scale);
  add_projection();
}

Ct2Tensor Ct2Transformer::tensor(model::TensorSlot slot) const {
  const model::TensorSpec& spec = table_.tensors[slot];
  return {spec.shape.sizes(), weights_.subspan(spec.offset, spec.shape.count())};
}

void Ct2Transformer::add_stack(const std::string& scope, const model::Stack& stack) {
  variables_[scope + "/num_heads"] = static_cast<std::int16_t>(architecture_.heads);
  variables_[scope + "/pre_norm"] = ct2_flag(architecture_.norm == model::NormPlacement::pre);
  variables_[scope + "/activation"] = ct2_activation(architecture_.activation);
  variables_[scope + "/scale_embeddings"] = static_cast<float>(architecture_.embedding_scale);
  // Without a table or a relative bias, CTranslate2 computes sinusoids at other frequencies and from
  // position 1.
  if (stack.positions || !stack.relative_bias) {
    variables_[scope + "/position_encodings/encodings"] =
        stack.positions
            ? tensor(*stack.positions)
            : Ct2Tensor{{std::ssize(positions_) / architecture_.width, architecture_.width}, positions_};
  }
  for (const model::Sublayer& sublayer : stack.sublayers) add_sublayer(scope, stack, sublayer);
  if (stack.embedding_norm) add_norm(scope + "/layernorm_embedding", *stack.embedding_norm);
  if (stack.final_norm) add_norm(scope + "/layer_norm", *stack.final_norm);
}

void Ct2Transformer::add_sublayer(const std::string& name, const model::Stack& stack,
                                  const model::Sublayer& sublayer) {
  const char* kind = sublayer.visit([](const model::SelfAttention&) { return "self_attention"; },
                                    [](const model::CrossAttention&) { return "attention"; },
                                    [](const model::FeedForward&) { return "ffn"; });
  const std::string scope = fmt::format("{}/layer_{}/{}", name, sublayer.layer, kind);
  add_norm(scope + "/layer_norm", sublayer.norm);
  std::vector<model::Linear> linears = sublayer.projections();
  linears.push_back(sublayer.output);
  for (std::size_t index = 0; index < linears.size(); ++index)
    add_linear(fmt::format("{}/linear_{}", scope, index), linears[index]);

  if (const auto* block = std::get_if<model::FeedForward>(&sublayer.body)) {
    if (!block->gated) return;
    add_linear(scope + "/linear_0", block->inner, 0, 2);
    add_linear(scope + "/linear_0_noact", block->inner, 1, 2);
    return;
  }
  if (!architecture_.scale_scores || architecture_.head_size > 0)
    variables_[scope + "/queries_scale"] =
        architecture_.scale_scores ? 1 / std::sqrt(static_cast<float>(architecture_.head_width())) : 1.0F;
  if (stack.relative_bias && std::holds_alternative<model::SelfAttention>(sublayer.body)) {
    variables_[scope + "/relative_attention_bias"] = tensor(*stack.relative_bias);
    variables_[scope + "/relative_attention_max_distance"] =
        static_cast<std::int32_t>(architecture_.relative_max_distance);
  }
}

// One of `parts` projections that the map stacks.
void Ct2Transformer::add_linear(const std::string& scope, const model::Linear& linear, std::int64_t part,
                                std::int64_t parts) {
  const auto share = [&](model::TensorSlot slot) {
    Ct2Tensor rows = tensor(slot);
    rows.sizes.front() /= parts;
    rows.values = rows.values.subspan(part * rows.values.size() / parts, rows.values.size() / parts);
    return rows;
  };
  variables_[scope + "/weight"] = share(linear.weight);
  if (linear.bias) variables_[scope + "/bias"] = share(*linear.bias);
}

// Without a bias it is RMSNorm.
void Ct2Transformer::add_norm(const std::string& scope, const model::Norm& norm) {
  variables_[scope + "/gamma"] = tensor(norm.gain);
  if (norm.bias) variables_[scope + "/beta"] = tensor(*norm.bias);
}

void Ct2Transformer::add_projection() {
  variables_["decoder/projection/weight"] = tensor(table_.output);
  if (!table_.output_bias && architecture_.banned_ids.empty()) return;
  output_bias_.resize(architecture_.target_vocab);
  if (table_.output_bias) std::ranges::copy(tensor(*table_.output_bias).values, output_bias_.begin());
  for (const TokenId id : architecture_.banned_ids) output_bias_[id] = ct2_banned_bias;
  variables_["decoder/projection/bias"] = Ct2Tensor{{architecture_.target_vocab}, output_bias_};
}

}  // namespace verto::convert
