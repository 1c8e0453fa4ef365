#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "pipeline/config/opennmt_signs.h"
#include "pipeline/config/yaml_tree.h"

namespace verto::convert {

// A key of OpenNMT's that holds a value or a list, and what became of it.
struct PeerEntry {
  std::string key;                  // in full, such as "data.corpus_1.weight"
  std::vector<std::string> values;  // none for null
  bool is_list = false;
  bool is_quoted = false;
  bool is_stated = true;  // false for a default
  pipeline::Place place;

  bool is_carried = false;
  std::string reason;    // why it is not carried over, or not exactly
  bool matters = false;  // training then differs from OpenNMT's

  [[nodiscard]] std::string shown_value() const;  // shortened if long
};

// YAML files laid over one another as OpenNMT does it, as a flat table of keys.
class PeerConfig {
 public:
  explicit PeerConfig(pipeline::Toolkit toolkit) : toolkit_(toolkit) {}

  [[nodiscard]] pipeline::Toolkit toolkit() const { return toolkit_; }

  // Later additions win. `under` is the key that the node is the value of.
  void add(const pipeline::YamlNode& node, const pipeline::YamlSource& source, const std::string& under = "");
  void add_defaults(const std::string& yaml, const std::string& origin);

  // The entry in force, unless it is null.
  [[nodiscard]] PeerEntry* find(const std::string& key);

  // The entries in force at or below a key, and the keys just below one, in the order written.
  [[nodiscard]] std::vector<PeerEntry*> entries_under(const std::string& key);
  [[nodiscard]] std::vector<std::string> keys_in(const std::string& key);

  // Those that were replaced too.
  [[nodiscard]] std::deque<PeerEntry>& all() { return entries_; }

 private:
  void add_node(const std::string& key, const pipeline::YamlNode& node, const pipeline::YamlSource& source,
                const pipeline::Place& place);
  void replace(const std::vector<PeerEntry*>& entries, const pipeline::Place& by);

  pipeline::Toolkit toolkit_;
  bool adds_defaults_ = false;
  std::deque<PeerEntry> entries_;
  std::map<std::string, std::size_t> in_force_;
};

}  // namespace verto::convert
