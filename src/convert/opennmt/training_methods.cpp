#include "convert/opennmt/training_methods.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/files.h"
#include "convert/opennmt/toolkits.h"
#include "tokenizer/tokenizer.h"

namespace verto::convert {
namespace {

struct SamplingKeys {
  std::string candidates;  // how many of the best splits are drawn from; all if negative
  std::string power;
  double default_power = 0;
};

// A model that cannot be read here gets the benefit of the doubt.
bool may_be_unigram(const std::string& model) {
  bool is_unigram = !model.empty();
  if (is_file(model))
    Findings().attempt([&] { is_unigram = tokenizer::Tokenizer::load(model).algorithm() == "unigram"; });
  return is_unigram;
}

void convert_sampling(Conversion& conversion, const std::array<SamplingKeys, 2>& sides) {
  const auto power_of = [&](const SamplingKeys& side) -> std::optional<double> {
    const std::int64_t candidates = conversion.whole(side.candidates).value_or(0);
    if (candidates == 0 || candidates == 1) return std::nullopt;
    return conversion.number(side.power).value_or(side.default_power);
  };
  const std::optional<double> power = power_of(sides[0]) ? power_of(sides[0]) : power_of(sides[1]);
  const bool can_sample = power > 0 && may_be_unigram(conversion.value_of("tokenizer.source_model")) &&
                          may_be_unigram(conversion.value_of("tokenizer.target_model"));
  for (const SamplingKeys& side : sides) {
    if (!power) {
      for (const std::string& key : {side.candidates, side.power})
        conversion.leave(key, "subwords are not sampled");
    } else if (!can_sample) {
      conversion.differ(side.candidates,
                        "Verto samples subwords only with unigram models and a power above 0");
      conversion.leave(side.power, "subwords are not sampled");
    } else {
      conversion.set("train.subword_sampling", *power, {side.candidates, side.power});
      if (power_of(sides[0]) != power_of(sides[1]))
        conversion.differ(side.candidates, "both sides are sampled alike");
      if (conversion.whole(side.candidates) > 1) {
        conversion.differ(side.candidates, "Verto draws from all splits, not from the best few");
      }
    }
  }
}

// Tied embeddings are one tensor, in OpenNMT too, so freezing one freezes those tied to it.
void freeze_part(Conversion& conversion, const std::string& part, const std::string& key) {
  const std::string tying = conversion.value_of("model.tie_embeddings");
  const bool is_target_table = part == "target_embedding" || part == "output";
  std::vector<std::string> parts{part};
  if (tying == "target" && is_target_table) parts = {"target_embedding", "output"};
  if ((tying == "all" || tying.empty()) && (is_target_table || part == "source_embedding"))
    parts = {"embeddings"};
  for (const std::string& frozen : parts) conversion.append("train.freeze", frozen, {key});
}

// Verto's parts for a path to a layer of OpenNMT-tf's model. None if it has no such part.
std::vector<std::string> parts_of_tf_layer(const std::string& path, std::int64_t layers) {
  if (path == "encoder") return {"encoder"};
  if (path == "decoder") return {"decoder", "output"};
  if (path == "decoder/output_layer") return {"output"};
  if (path == "examples_inputter") return {"source_embedding", "target_embedding"};
  if (path.ends_with("features_inputter")) return {"source_embedding"};
  if (path.ends_with("labels_inputter")) return {"target_embedding"};
  for (const char* stack : {"encoder", "decoder"}) {
    for (std::int64_t layer = 0; layer < layers; ++layer) {
      if (path == fmt::format("{}/layers/{}", stack, layer)) return {fmt::format("{}.{}", stack, layer)};
    }
  }
  return {};
}

}  // namespace

void convert_py_methods(Conversion& conversion) {
  convert_sampling(
      conversion, {{{"src_subword_nbest", "src_subword_alpha"}, {"tgt_subword_nbest", "tgt_subword_alpha"}}});
  for (const auto& [key, part] :
       {std::pair("freeze_encoder", "encoder"), std::pair("freeze_decoder", "decoder"),
        std::pair("freeze_word_vecs_enc", "source_embedding"),
        std::pair("freeze_word_vecs_dec", "target_embedding")}) {
    if (conversion.flag(key)) freeze_part(conversion, part, key);
  }
  const double new_weight = conversion.number("average_decay").value_or(0);
  if (new_weight <= 0) {
    conversion.set("train.average_decay", 0, {"average_decay"});
    return;
  }
  const double every = std::max(conversion.number("average_every").value_or(1), 1.0);
  conversion.set(
      "train.average_decay", std::pow(1 - new_weight, 1 / every), {"average_decay", "average_every"},
      "The weight of the old average at each step, where OpenNMT-py gives that of the new weights.");
}

void convert_tf_methods(Conversion& conversion) {
  const auto sampling_keys = [&](const std::string& side) -> SamplingKeys {
    const std::string options = tf_tokenizer_options(conversion, side);
    if (conversion.peer().find(options + "model") != nullptr)
      return {options + "nbest_size", options + "alpha", 1};
    return {options + "sp_nbest_size", options + "sp_alpha", 0.1};
  };
  convert_sampling(conversion, {sampling_keys("source"), sampling_keys("target")});
  const std::string key = "params.freeze_layers";
  for (const std::string& path : conversion.list(key)) {
    const auto parts = parts_of_tf_layer(path, std::stoll(conversion.value_of("model.encoder_layers")));
    for (const std::string& part : parts) freeze_part(conversion, part, key);
    if (parts.empty())
      conversion.differ(key, fmt::format("{} is trained; name its like in train.freeze", path));
  }
  conversion.set("train.average_decay", conversion.number("train.moving_average_decay").value_or(0),
                 {"train.moving_average_decay"});
}

}  // namespace verto::convert
