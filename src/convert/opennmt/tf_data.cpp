#include <fmt/format.h>

#include <algorithm>

#include "common/files.h"
#include "convert/opennmt/common_settings.h"
#include "convert/opennmt/toolkits.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/yaml_text.h"

namespace verto::convert {
namespace {

// The number of corpora that the two keys name together, or 0 after a finding.
std::size_t count_tf_corpora(Conversion& conversion, const std::string& sources, const std::string& targets) {
  const std::vector<std::string> files = conversion.list(sources);
  const std::size_t target_count = conversion.list(targets).size();
  const bool is_nested = std::ranges::any_of(files, [&](const std::string& file) {
    return conversion.peer().find(sources)->is_list && file.starts_with('[') && file.ends_with(']');
  });
  if (is_nested) {
    conversion.refuse(sources, "one file for each corpus, as Verto's models have one source");
  } else if (files.size() != target_count) {
    const bool has_more_sources = files.size() > target_count;
    conversion.refuse(has_more_sources ? sources : targets,
                      "matched, file for file, by " + (has_more_sources ? targets : sources));
  } else {
    return files.size();
  }
  return 0;
}

// OpenNMT-tf multiplies each weight by its corpus's size, so weights are relative numbers of passes.
void convert_tf_corpora(Conversion& conversion) {
  const std::string sources = "data.train_features_file";
  const std::string targets = "data.train_labels_file";
  const std::string weights_key = "data.train_files_weights";
  const std::size_t count = count_tf_corpora(conversion, sources, targets);
  const std::vector<double> weights = conversion.numbers(weights_key);
  if (count > 0 && !weights.empty() && weights.size() != count) {
    conversion.refuse(weights_key, "one number for each of " + sources);
    return;
  }
  std::vector<Sourced> passes;
  for (std::size_t index = 0; index < count; ++index) {
    if (!weights.empty() && weights[index] <= 0) {
      conversion.differ(weights_key, "a corpus of weight 0 is left out");
      continue;
    }
    const std::string section = pipeline::corpus_section(passes.size());
    conversion.set(section + ".source", conversion.list(sources)[index], {sources});
    conversion.set(section + ".target", conversion.list(targets)[index], {targets});
    passes.push_back({weights.empty() ? 1 : weights[index], {weights_key}});
  }
  if (!weights.empty() && passes.size() > 1) {
    convert_repeats(conversion, passes, std::vector<std::string>(passes.size()));
  }
  if (count_tf_corpora(conversion, "data.eval_features_file", "data.eval_labels_file") == 0) return;
  conversion.set("data.valid.source", conversion.text("data.eval_features_file"),
                 {"data.eval_features_file"});
  conversion.set("data.valid.target", conversion.text("data.eval_labels_file"), {"data.eval_labels_file"});
}

// A key without "source_" or "target_" serves both sides.
std::string tf_side_key(Conversion& conversion, const std::string& side, const std::string& name) {
  const std::string own = fmt::format("data.{}_{}", side, name);
  return conversion.peer().entries_under(own).empty() ? "data." + name : own;
}

// A tokenization is given in place, as the path of a YAML file, or as JSON text.
void unfold_tf_tokenization(Conversion& conversion, const std::string& key) {
  PeerEntry* entry = conversion.peer().find(key);
  const std::string text = conversion.text(key);
  if (text.empty()) return;
  if (!is_file(text) && !text.starts_with('{')) {
    conversion.differ(key, "this file is not here; import again from the folder where training runs");
    return;
  }
  const pipeline::YamlSource source =
      is_file(text) ? pipeline::YamlSource{text} : pipeline::YamlSource{entry->place.to_line(), false};
  const auto root = is_file(text) ? pipeline::read_yaml_file(text) : pipeline::parse_yaml(text, source);
  if (root->kind != pipeline::YamlNode::Kind::map) {
    conversion.refuse(key, "tokenization options, or a YAML file of them");
    return;
  }
  conversion.peer().add(*root, source, key);
  entry->reason = "read as the keys below it";
}

void convert_tf_side(Conversion& conversion, const std::string& side) {
  const std::string key = tf_side_key(conversion, side, "tokenization");
  unfold_tf_tokenization(conversion, key);
  const std::string type = conversion.text(key + ".type");
  const std::string options = tf_tokenizer_options(conversion, side);
  const std::string model_key = options + (type == "SentencePieceTokenizer" ? "model" : "sp_model_path");
  if (const std::string model = conversion.text(model_key); !model.empty()) {
    const bool is_alone = conversion.text(options + "mode") == "none";
    conversion.set(fmt::format("tokenizer.{}_model", side), model,
                   {model_key, key + ".type", is_alone ? options + "mode" : ""});
    if (!is_alone)
      conversion.differ(options + "mode", "SentencePiece gets raw text, with no tokenizer before it");
  } else if (!conversion.text(options + "bpe_model_path").empty()) {
    conversion.append("tokenizer.type", "bpe", {options + "bpe_model_path"});
    conversion.differ(options + "bpe_model_path",
                      "Verto cannot read BPE codes, and learns a SentencePiece BPE model instead");
  } else {
    conversion.differ(tf_side_key(conversion, side, "vocabulary"),
                      "no SentencePiece model is named, so Verto learns its own pieces; give it raw text");
  }
}

void convert_tf_tokenizer(Conversion& conversion, const TfModel& model) {
  convert_tf_side(conversion, "source");
  convert_tf_side(conversion, "target");
  const std::string source_model = conversion.value_of("tokenizer.source_model");
  const std::string target_model = conversion.value_of("tokenizer.target_model");
  if (!source_model.empty() || !target_model.empty()) {
    const bool is_one = source_model == target_model || is_same_file(source_model, target_model);
    conversion.set("tokenizer.joint", is_one ? "true" : "false", {});
    return;
  }
  const PeerKeys keys{tf_side_key(conversion, "source", "vocabulary"),
                      tf_side_key(conversion, "target", "vocabulary")};
  const bool is_one =
      model.sharing == TfModel::Sharing::all || conversion.text(keys[0]) == conversion.text(keys[1]);
  conversion.set("tokenizer.joint", is_one ? "true" : "false", keys);
}

void convert_tf_lengths(Conversion& conversion) {
  const PeerKeys keys{"train.maximum_features_length", "train.maximum_labels_length"};
  const std::optional<double> source = conversion.number(keys[0]);
  std::optional<double> target = conversion.number(keys[1]);
  if (target) --*target;  // its length includes one marker
  if (!source && !target) return;
  convert_max_length(conversion, {source ? *source : *target, {keys[0]}},
                     {target ? *target : *source, {keys[1]}});
  if (!source || !target) conversion.differ(keys[source ? 0 : 1], "the limit applies to both sides");
}

}  // namespace

std::string tf_tokenizer_options(Conversion& conversion, const std::string& side) {
  const std::string key = tf_side_key(conversion, side, "tokenization");
  return conversion.text(key + ".type").empty() ? key + "." : key + ".params.";
}

void convert_tf_data(Conversion& conversion, const TfModel& model) {
  convert_tf_corpora(conversion);
  convert_tf_tokenizer(conversion, model);
  convert_tf_lengths(conversion);
}

}  // namespace verto::convert
