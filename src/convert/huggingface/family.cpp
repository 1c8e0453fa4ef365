#include "convert/huggingface/family.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace verto::convert::huggingface {

namespace {

using model::Architecture;

const Lineage& bart_lineage() {
  static const Lineage lineage{
      .sizes = {{"encoder_layers", &Architecture::encoder_layers, model::max_layers},
                {"decoder_layers", &Architecture::decoder_layers, model::max_layers},
                {"d_model", &Architecture::width, model::max_width},
                {"encoder_attention_heads", &Architecture::heads, model::max_width},
                {"encoder_ffn_dim", &Architecture::feed_forward, model::max_feed_forward}},
      .prefix = "model.",
      .sublayer = "{0}.layers.{1}.",
      .self_attention = {"self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj", "self_attn.out_proj",
                         "self_attn_layer_norm"},
      .cross_attention = {"encoder_attn.q_proj", "encoder_attn.k_proj", "encoder_attn.v_proj",
                          "encoder_attn.out_proj", "encoder_attn_layer_norm"},
      .inner = "fc1",
      .gated_inner = {},
      .outer = "fc2",
      .feed_forward_norm = "final_layer_norm",
      .final_norm = "layer_norm"};
  return lineage;
}

const Lineage& t5_lineage() {
  static const Lineage lineage{
      .sizes = {{"num_layers", &Architecture::encoder_layers, model::max_layers},
                {"num_decoder_layers", &Architecture::decoder_layers, model::max_layers},
                {"d_model", &Architecture::width, model::max_width},
                {"num_heads", &Architecture::heads, model::max_width},
                {"d_kv", &Architecture::head_size, model::max_head_size},
                {"d_ff", &Architecture::feed_forward, model::max_feed_forward},
                {"relative_attention_num_buckets", &Architecture::relative_buckets, model::max_positions},
                {"relative_attention_max_distance", &Architecture::relative_max_distance,
                 model::max_positions}},
      .prefix = "",
      .sublayer = "{0}.block.{1}.layer.{2}.",
      .self_attention = {"SelfAttention.q", "SelfAttention.k", "SelfAttention.v", "SelfAttention.o",
                         "layer_norm"},
      .cross_attention = {"EncDecAttention.q", "EncDecAttention.k", "EncDecAttention.v", "EncDecAttention.o",
                          "layer_norm"},
      .inner = "DenseReluDense.wi",
      .gated_inner = {"DenseReluDense.wi_0", "DenseReluDense.wi_1"},
      .outer = "DenseReluDense.wo",
      .feed_forward_norm = "layer_norm",
      .final_norm = "final_layer_norm"};
  return lineage;
}

constexpr std::string_view bart_lineage_defaults = R"({
  "d_model": 1024, "encoder_layers": 12, "decoder_layers": 12, "encoder_ffn_dim": 4096, "decoder_ffn_dim": 4096,
  "encoder_attention_heads": 16, "decoder_attention_heads": 16, "activation_function": "gelu",
  "scale_embedding": false, "max_position_embeddings": 1024, "share_encoder_decoder_embeddings": true,
  "tie_word_embeddings": true, "vocab_size": 50265, "decoder_start_token_id": 2, "eos_token_id": 2})";

constexpr std::string_view t5_lineage_defaults = R"({
  "d_model": 512, "d_kv": 64, "d_ff": 2048, "num_layers": 6, "num_heads": 8, "relative_attention_num_buckets": 32,
  "relative_attention_max_distance": 128, "layer_norm_epsilon": 1e-6, "feed_forward_proj": "relu",
  "tie_word_embeddings": true, "vocab_size": 32128, "decoder_start_token_id": 0, "eos_token_id": 1})";

}  // namespace

const std::vector<Family>& families() {
  using enum model::NormPlacement;
  static const Architecture t5{
      .output_bias = false, .norm_type = model::NormType::rms, .linear_bias = false, .scale_scores = false};
  static const std::vector<Family> all{
      {"marian",
       "MarianMTModel",
       &bart_lineage(),
       Marking::tags,
       {.norm = post},
       R"({"vocab_size": 58101, "decoder_start_token_id": 58100, "eos_token_id": 0})"},
      // Only as Verto exports its own pre-norm models.
      {"pegasus",
       "PegasusForConditionalGeneration",
       &bart_lineage(),
       Marking::tags,
       {},
       R"({"decoder_start_token_id": 0, "eos_token_id": 1})"},
      {"m2m_100",
       "M2M100ForConditionalGeneration",
       &bart_lineage(),
       Marking::codes,
       {.position_layout = model::PositionLayout::fairseq, .output_bias = false},
       R"({"vocab_size": 128112, "activation_function": "relu", "scale_embedding": true})"},
      {"mbart",
       "MBartForConditionalGeneration",
       &bart_lineage(),
       Marking::codes,
       {.learned_positions = 1, .embedding_norm = true},
       "{}"},
      {"bart",
       "BartForConditionalGeneration",
       &bart_lineage(),
       Marking::start,
       {.norm = post, .learned_positions = 1, .embedding_norm = true},
       "{}"},
      {"t5", "T5ForConditionalGeneration", &t5_lineage(), Marking::prompts, t5, "{}"},
      {"mt5", "MT5ForConditionalGeneration", &t5_lineage(), Marking::prompts, t5,
       R"({"vocab_size": 250112, "d_ff": 1024, "num_layers": 8, "num_heads": 6, "feed_forward_proj": "gated-gelu"})"}};
  return all;
}

const Family* find_family(std::string_view type) {
  const auto found = std::ranges::find(families(), type, &Family::type);
  return found == families().end() ? nullptr : &*found;
}

std::vector<SizeKey> Family::size_keys() const {
  std::vector<SizeKey> keys = lineage->sizes;
  if (fixed.learned_positions > 0)
    keys.push_back({"max_position_embeddings", &Architecture::learned_positions, model::max_positions});
  return keys;
}

Json Family::config_defaults() const {
  Json config = parse_json(is_t5() ? t5_lineage_defaults : bart_lineage_defaults);
  config.update(parse_json(defaults));
  return config;
}

Choices<model::Activation> activation_names() {
  using enum model::Activation;
  return {
      {"relu", relu},  {"gelu", gelu},          {"gelu_python", gelu},    {"swish", swish},
      {"silu", swish}, {"gelu_new", gelu_tanh}, {"gelu_fast", gelu_tanh}, {"gelu_pytorch_tanh", gelu_tanh}};
}

}  // namespace verto::convert::huggingface
