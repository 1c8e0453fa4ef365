#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace verto::pipeline {

inline constexpr std::int64_t max_config_bytes = 1 << 20;
inline constexpr int max_config_depth = 32;
inline constexpr std::size_t max_config_list_items = 1000;
// With every alias written out, counting each key and value as its bytes and one more.
inline constexpr std::int64_t max_expanded_config_bytes = 4 << 20;

// Where something was written. Text that is not from a file has no line.
struct Place {
  std::string source;  // a file's name, "--set" or "preset small"
  int line = 0;        // from 1
  int column = 0;

  [[nodiscard]] std::string to_line() const;    // "en-de.yaml:9"
  [[nodiscard]] std::string to_column() const;  // "en-de.yaml:9:3"
};

// YAML as it was written: scalars stay text, and repeated keys stay repeated. Aliases share nodes.
struct YamlNode {
  enum class Kind { null, scalar, list, map };
  enum class Style { plain, quoted, binary };

  Kind kind = Kind::null;
  Style style = Style::plain;
  std::string text;
  std::vector<std::shared_ptr<const YamlNode>> children;  // a map's keys and values alternate
  int line = 0;
  int column = 0;
  std::int64_t expanded_bytes = 1;
  int depth = 0;  // levels below this node
};

using KeyAndValue = std::pair<const YamlNode*, const YamlNode*>;

// A map's own entries, then those that its merge keys bring and it lacks.
std::vector<KeyAndValue> entries_of(const YamlNode& map);

// Names the text for messages.
struct YamlSource {
  std::string name;
  bool has_lines = true;

  [[nodiscard]] Place place(int line, int column) const;
  [[nodiscard]] Place place(const YamlNode& node) const { return place(node.line, node.column); }
};

// Parses one document of UTF-8. Throws Error.
std::shared_ptr<const YamlNode> parse_yaml(const std::string& text, const YamlSource& source);

// The text as a scalar that parse_yaml reads back exactly, also within braces.
std::string yaml_scalar(std::string_view text);

}  // namespace verto::pipeline
