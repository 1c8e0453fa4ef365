#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"

namespace verto::convert {
namespace {

constexpr TfModel tf_big(TfModel model) {
  model.width = 1024;
  model.heads = 16;
  model.feed_forward = 4096;
  return model;
}

constexpr std::string_view scaling_en_de = R"yaml(
params: {optimizer: Adam, optimizer_params: {beta_1: 0.9, beta_2: 0.98}, learning_rate: 0.001,
         decay_type: InvSqrtDecay, decay_params: {warmup_steps: 4000}}
train: {batch_size: 0, effective_batch_size: 458752, maximum_features_length: 175, maximum_labels_length: 175,
        keep_checkpoint_max: 10, average_last_checkpoints: 10})yaml";

constexpr std::string_view scaling_en_fr = R"yaml(
params: {optimizer: Adam, optimizer_params: {beta_1: 0.9, beta_2: 0.98}, learning_rate: 0.0007,
         decay_type: InvSqrtDecay, decay_params: {warmup_steps: 4000}}
train: {batch_size: 0, effective_batch_size: 655360, maximum_features_length: 175, maximum_labels_length: 175,
        keep_checkpoint_max: 10, average_last_checkpoints: 10})yaml";

constexpr TfModel tf_scaling(TfModel model) {
  model.activation_dropout = 0;
  model.has_pre_norm = false;
  model.sharing = TfModel::Sharing::automatic;
  return tf_big(model);
}

// As in opennmt/models/catalog.py.
constexpr auto tf_catalog = std::to_array<TfModel>({
    {.name = "Transformer"},
    {.name = "TransformerBase"},
    {.name = "TransformerBaseSharedEmbeddings", .sharing = TfModel::Sharing::all},
    {.name = "TransformerRelative", .has_relative_positions = true},
    {.name = "TransformerBaseRelative", .has_relative_positions = true},
    tf_big({.name = "TransformerBig"}),
    tf_big({.name = "TransformerBigSharedEmbeddings", .sharing = TfModel::Sharing::all}),
    tf_big({.name = "TransformerBigRelative", .has_relative_positions = true}),
    {.name = "TransformerTiny", .layers = 2, .width = 64, .heads = 2, .feed_forward = 64},
    tf_scaling({.name = "ScalingNmtEnDe", .dropout = 0.3, .auto_config = scaling_en_de}),
    tf_scaling({.name = "ScalingNmtEnFr", .attention_dropout = 0, .auto_config = scaling_en_fr}),
});

constexpr const char* tf_defaults = R"yaml(
params: {label_smoothing: 0, beam_width: 1, length_penalty: 0}
train: {batch_type: examples, save_summary_steps: 100, save_checkpoints_steps: 5000, keep_checkpoint_max: 8}
eval: {steps: 5000})yaml";

constexpr const char* tf_auto_config = R"yaml(
params: {{beam_width: 4, label_smoothing: 0.1, optimizer: LazyAdam, learning_rate: 2.0, decay_type: NoamDecay,
         optimizer_params: {{beta_1: 0.9, beta_2: 0.998}}, decay_params: {{model_dim: {}, warmup_steps: 8000}}}}
train: {{max_step: 500000, effective_batch_size: 25000, batch_size: 3072, batch_type: tokens,
        maximum_features_length: 100, maximum_labels_length: 100, average_last_checkpoints: 8}})yaml";

}  // namespace

TfModel tf_model_named(const std::string& name) {
  std::vector<std::string> names;
  for (const TfModel& model : tf_catalog) {
    if (model.name == name) return model;
    names.emplace_back(model.name);
  }
  const std::optional<std::string> near = nearest(name, names);
  throw Error(Diagnostic::error("bad-argument", quote(name) + " is not a Transformer of OpenNMT-tf's catalog")
                  .at("--model-type", "Verto trains Transformers only, and cannot read a model's Python file")
                  .fixed_by(near ? fmt::format("did you mean {}?", *near)
                                 : fmt::format("choose the nearest of {}", fmt::join(names, ", "))));
}

void add_tf_defaults(PeerConfig& peer, const TfModel& model, bool uses_auto_config) {
  peer.add_defaults(tf_defaults, "default");
  if (!uses_auto_config) return;
  peer.add_defaults(fmt::format(tf_auto_config, model.width), "auto_config");
  peer.add_defaults(std::string(model.auto_config), "auto_config");
}

void convert_tf_model(Conversion& conversion, const TfModel& model) {
  const PeerKeys from{tf_model_key};
  conversion.set("model.encoder_layers", model.layers, from);
  conversion.set("model.decoder_layers", model.layers, from);
  conversion.set("model.width", model.width, from);
  conversion.set("model.heads", model.heads, from);
  conversion.set("model.feed_forward", model.feed_forward, from);
  conversion.set("model.norm", model.has_pre_norm ? "pre" : "post", from);
  conversion.set("model.activation", "relu", from);
  const std::optional<double> every_dropout = conversion.number("params.dropout");
  for (const auto& [key, rate] : {std::pair("model.dropout", model.dropout),
                                  std::pair("model.attention_dropout", model.attention_dropout),
                                  std::pair("model.activation_dropout", model.activation_dropout)}) {
    conversion.set(key, every_dropout.value_or(rate), every_dropout ? PeerKeys{"params.dropout"} : from);
  }
  const bool is_joint = conversion.value_of("tokenizer.joint") == "true";
  convert_tying(conversion,
                model.sharing == TfModel::Sharing::none              ? "none"
                : model.sharing == TfModel::Sharing::all || is_joint ? "all"
                                                                     : "target",
                from);
  if (model.has_relative_positions) conversion.differ(tf_model_key, "Verto has sinusoidal positions only");
}

}  // namespace verto::convert
