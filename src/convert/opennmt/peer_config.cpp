#include "convert/opennmt/peer_config.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto::convert {
namespace {

std::string flow_text(const pipeline::YamlNode& node) {
  if (node.kind == pipeline::YamlNode::Kind::scalar) return node.text;
  if (node.kind == pipeline::YamlNode::Kind::null) return "null";
  std::vector<std::string> items;
  if (node.kind == pipeline::YamlNode::Kind::list) {
    for (const auto& child : node.children) items.push_back(flow_text(*child));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }
  for (const auto& [key, value] : pipeline::entries_of(node))
    items.push_back(flow_text(*key) + ": " + flow_text(*value));
  return fmt::format("{{{}}}", fmt::join(items, ", "));
}

// Dots part a full key, so those within a name are escaped.
std::string key_below(const std::string& parent, const std::string& name) {
  std::string key = parent.empty() ? "" : parent + '.';
  for (const char letter : name)
    key += letter == '.' ? "\\x2e" : letter == '\\' ? "\\\\" : std::string{letter};
  return name.empty() ? key + "\"\"" : key;
}

}  // namespace

std::string PeerEntry::shown_value() const {
  constexpr std::size_t longest_shown = 400;
  const std::string text = is_list          ? fmt::format("[{}]", fmt::join(values, ", "))
                           : values.empty() ? "null"
                                            : values.front();
  return text.empty() || text.size() > longest_shown ? quote(text) : text;
}

void PeerConfig::add(const pipeline::YamlNode& node, const pipeline::YamlSource& source,
                     const std::string& under) {
  if (under.empty() && node.kind != pipeline::YamlNode::Kind::map) return;
  add_node(under, node, source, source.place(node));
}

void PeerConfig::add_defaults(const std::string& yaml, const std::string& origin) {
  const pipeline::YamlSource source{.name = origin, .has_lines = false};
  adds_defaults_ = true;
  add(*pipeline::parse_yaml(yaml, source), source);
  adds_defaults_ = false;
}

void PeerConfig::add_node(const std::string& key, const pipeline::YamlNode& node,
                          const pipeline::YamlSource& source, const pipeline::Place& place) {
  constexpr std::size_t most_keys = 5000;
  if (entries_.size() > most_keys) {
    throw Error(Diagnostic::error("config-too-complex", "the config is more intricate than any run needs")
                    .at(place.to_line(), "brings it to more than " + format_count(most_keys, "key"))
                    .fixed_by("check that this is the intended file"));
  }
  const bool is_map = node.kind == pipeline::YamlNode::Kind::map;
  const bool is_merged = is_map && key != "params.optimizer_params" && key != "params.decay_params";
  // To OpenNMT-py a null is a key left out. Within a section of OpenNMT-tf it can undo a value of
  // auto_config.
  const bool null_is_value = toolkit_ == pipeline::Toolkit::opennmt_tf && key.find('.') != std::string::npos;
  const bool is_idle =
      (is_merged && node.children.empty()) || (node.kind == pipeline::YamlNode::Kind::null && !null_is_value);
  if (!is_merged && !is_idle) replace(entries_under(key), place);
  if (is_map && !node.children.empty()) {
    if (in_force_.contains(key)) replace({&entries_[in_force_[key]]}, place);
    std::set<std::string> seen;
    for (const auto& [name, value] : pipeline::entries_of(node)) {
      const std::string child = key_below(key, flow_text(*name));
      if (!seen.insert(child).second) replace(entries_under(child), source.place(*name));
      add_node(child, *value, source, source.place(*name));
    }
    return;
  }
  if (!is_idle) in_force_[key] = entries_.size();
  PeerEntry& entry =
      entries_.emplace_back(PeerEntry{.key = key,
                                      .is_list = node.kind == pipeline::YamlNode::Kind::list,
                                      .is_quoted = node.style != pipeline::YamlNode::Style::plain,
                                      .is_stated = !adds_defaults_,
                                      .place = place});
  if (node.kind == pipeline::YamlNode::Kind::scalar) entry.values = {node.text};
  for (const auto& item : node.children) entry.values.push_back(flow_text(*item));
}

void PeerConfig::replace(const std::vector<PeerEntry*>& entries, const pipeline::Place& by) {
  for (PeerEntry* entry : entries) {
    entry->reason = "replaced by " + by.to_line();
    in_force_.erase(entry->key);
  }
}

PeerEntry* PeerConfig::find(const std::string& key) {
  const auto found = in_force_.find(key);
  if (found == in_force_.end()) return nullptr;
  PeerEntry& entry = entries_[found->second];
  return entry.values.empty() && !entry.is_list ? nullptr : &entry;
}

std::vector<PeerEntry*> PeerConfig::entries_under(const std::string& key) {
  std::set<std::size_t> indices;
  if (in_force_.contains(key)) indices.insert(in_force_[key]);
  const std::string prefix = key + '.';
  for (auto next = in_force_.lower_bound(prefix); next != in_force_.end() && next->first.starts_with(prefix);
       ++next) {
    indices.insert(next->second);
  }
  std::vector<PeerEntry*> found;
  found.reserve(indices.size());
  for (const std::size_t index : indices) found.push_back(&entries_[index]);
  return found;
}

std::vector<std::string> PeerConfig::keys_in(const std::string& key) {
  std::vector<std::string> keys;
  for (const PeerEntry* entry : entries_under(key)) {
    std::string child = entry->key.substr(0, entry->key.find('.', key.size() + 1));
    if (child != key && std::ranges::count(keys, child) == 0) keys.push_back(std::move(child));
  }
  return keys;
}

}  // namespace verto::convert
