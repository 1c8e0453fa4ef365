#include "convert/opennmt/other_keys.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "convert/opennmt/conversion.h"
#include "pipeline/config/built_in.h"

namespace verto::convert {
namespace {

// The values with which OpenNMT does what Verto does without a setting.
bool is_plain_value(const std::string& value) {
  return value.empty() || value == "0.0" || value == "none" || value == "standard" || value == "softmax" ||
         value.starts_with("scaled-dot") || value == "{'mode': 'none'}" || peer_truth(value) == false;
}

// OpenNMT-py's corpora take the keys of transforms.
std::string key_to_look_up(const std::string& key, pipeline::Toolkit toolkit) {
  const std::size_t after_corpus = key.find('.', std::string_view("data.").size());
  const bool is_in_corpus = toolkit == pipeline::Toolkit::opennmt_py && key.starts_with("data.") &&
                            after_corpus != std::string::npos;
  return is_in_corpus ? key.substr(after_corpus + 1) : key;
}

struct KnownKey {
  std::string name;
  std::string reason;
  bool matters = false;
};

std::vector<KnownKey> known_keys(pipeline::Toolkit toolkit) {
  const std::string file =
      toolkit == pipeline::Toolkit::opennmt_py ? "opennmt/py-keys.yaml" : "opennmt/tf-keys.yaml";
  const auto groups = pipeline::parse_yaml(pipeline::built_in_yaml(file), {file});
  std::vector<KnownKey> keys;
  for (const auto& group : groups->children) {
    std::map<std::string, const pipeline::YamlNode*> fields;
    for (const auto& [name, value] : pipeline::entries_of(*group)) fields[name->text] = value;
    for (const auto& key : fields.at("keys")->children)
      keys.push_back({key->text, fields.at("reason")->text, fields.contains("matters")});
  }
  return keys;
}

}  // namespace

void explain_other_keys(PeerConfig& peer) {
  const std::vector<KnownKey> known = known_keys(peer.toolkit());
  for (PeerEntry& entry : peer.all()) {
    if (!entry.is_stated || entry.is_carried || !entry.reason.empty()) continue;
    const std::string key = key_to_look_up(entry.key, peer.toolkit());
    const auto found = std::ranges::find_if(
        known, [&](const KnownKey& other) { return key == other.name || key.starts_with(other.name + '.'); });
    if (entry.values.empty()) {
      entry.reason = "it is empty";
    } else if (found != known.end()) {
      entry.reason = found->reason;
      entry.matters = found->matters && !std::ranges::all_of(entry.values, is_plain_value);
    } else {
      entry.reason = fmt::format("not a key of {}", to_string(peer.toolkit()));
      entry.matters = true;
    }
  }
}

}  // namespace verto::convert
