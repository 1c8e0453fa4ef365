#include "convert/opennmt/other_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/text.h"
#include "convert/opennmt/toolkits.h"

namespace verto {
namespace {

// The values with which OpenNMT does what Verto does without a setting.
bool is_plain_value(const std::string& value) {
  return value.empty() || value == "0.0" || value == "none" || value == "standard" || value == "softmax" ||
         value.starts_with("scaled-dot") || value == "{'mode': 'none'}" || peer_truth(value) == false;
}

// OpenNMT-py's corpora take the keys of transforms.
std::string key_to_look_up(const std::string& key, Toolkit toolkit) {
  const std::size_t after_corpus = key.find('.', std::string_view("data.").size());
  const bool is_in_corpus =
      toolkit == Toolkit::opennmt_py && key.starts_with("data.") && after_corpus != std::string::npos;
  return is_in_corpus ? key.substr(after_corpus + 1) : key;
}

}  // namespace

void explain_other_keys(PeerConfig& peer) {
  std::vector<std::string> names;
  std::vector<const KeyGroup*> groups;  // one for each name
  for (const KeyGroup& group : peer.toolkit() == Toolkit::opennmt_py ? py_key_groups() : tf_key_groups()) {
    std::istringstream words{std::string(group.keys)};
    for (std::string name; words >> name; groups.push_back(&group)) names.push_back(name);
  }
  for (PeerEntry& entry : peer.all()) {
    if (!entry.is_stated || entry.is_carried || !entry.reason.empty()) continue;
    const std::string key = key_to_look_up(entry.key, peer.toolkit());
    const auto found = std::ranges::find_if(
        names, [&](const std::string& name) { return key == name || key.starts_with(name + '.'); });
    if (entry.values.empty()) {
      entry.reason = "it is empty";
    } else if (found != names.end()) {
      const KeyGroup& group = *groups[found - names.begin()];
      entry.reason = group.reason;
      entry.matters = group.matters && !std::ranges::all_of(entry.values, is_plain_value);
    } else {
      entry.reason = fmt::format("not a key of {}", to_string(peer.toolkit()));
      entry.matters = true;
    }
  }
}

}  // namespace verto
