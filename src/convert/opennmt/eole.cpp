#include "convert/opennmt/eole.h"

#include <algorithm>
#include <map>
#include <set>

namespace verto::convert {
namespace {

using Node = std::shared_ptr<const pipeline::YamlNode>;

bool is_eole_section(const std::string& path) {
  static const std::set<std::string> sections{
      "training", "model", "model.encoder", "model.decoder", "model.embeddings", "transforms_configs"};
  return sections.contains(path) || path.starts_with("transforms_configs.");
}

void add_entry(pipeline::YamlNode& flat, pipeline::YamlNode key, const std::string& name,
               pipeline::YamlNode value) {
  key.text = name;
  flat.children.push_back(std::make_shared<const pipeline::YamlNode>(std::move(key)));
  flat.children.push_back(std::make_shared<const pipeline::YamlNode>(std::move(value)));
}

void hoist_entries(const pipeline::YamlNode& section, const std::string& prefix, pipeline::YamlNode& flat) {
  static const std::map<std::string, std::string> renamed{
      {"training.model_path", "save_model"},         {"model.encoder.layers", "enc_layers"},
      {"model.decoder.layers", "dec_layers"},        {"model.encoder.hidden_size", "enc_hid_size"},
      {"model.decoder.hidden_size", "dec_hid_size"}, {"mlp_activation_fn", "pos_ffn_activation_fn"}};
  for (const auto& [key, stored] : pipeline::entries_of(section)) {
    const std::string path = prefix + key->text;
    pipeline::YamlNode value = *stored;
    if (value.kind == pipeline::YamlNode::Kind::map && is_eole_section(path)) {
      hoist_entries(value, path + '.', flat);
    } else if (path == "model.architecture") {
      for (const char* name : {"encoder_type", "decoder_type"}) add_entry(flat, *key, name, value);
    } else if (path == "training.compute_dtype") {
      value.text = value.text.ends_with("32") ? "fp32" : "fp16";
      add_entry(flat, *key, "model_dtype", value);
    } else if (key->text == "position_encoding_type") {
      value.text = value.text.starts_with("Sinusoidal") ? "true" : "false";
      add_entry(flat, *key, "position_encoding", value);
    } else {
      const auto name = renamed.find(renamed.contains(path) ? path : key->text);
      add_entry(flat, *key, name == renamed.end() ? key->text : name->second, value);
    }
  }
}

}  // namespace

Node without_eole_sections(Node root) {
  const auto is_section = [](const pipeline::KeyAndValue& entry) {
    return entry.second->kind == pipeline::YamlNode::Kind::map && is_eole_section(entry.first->text);
  };
  if (root->kind != pipeline::YamlNode::Kind::map ||
      std::ranges::none_of(pipeline::entries_of(*root), is_section))
    return root;
  pipeline::YamlNode flat{.kind = pipeline::YamlNode::Kind::map, .line = root->line, .column = root->column};
  hoist_entries(*root, "", flat);
  return std::make_shared<const pipeline::YamlNode>(std::move(flat));
}

}  // namespace verto::convert
