#include "pipeline/config/yaml_tree.h"

#include <fmt/format.h>
#include <strings.h>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "common/text.h"
#include "pipeline/config/typing_slips.h"
#include "pipeline/config/yaml_text.h"

namespace verto::pipeline {
namespace {

using NodePointer = std::shared_ptr<const YamlNode>;

[[noreturn]] void refuse_intricacy(const Place& place, std::string fact) {
  throw Error(Diagnostic::error("config-too-complex", "the config is more intricate than any run needs")
                  .at(place.to_column(), std::move(fact))
                  .fixed_by("write the keys out plainly, or check that this is the intended file"));
}

std::string too_deep() {
  return fmt::format("is nested more than {} levels deep", max_config_depth);
}

// The parser reads all open brackets, at 250 bytes each, before it tells of the first. This count is rough,
// as it takes no heed of quotes, so it leaves a wide margin.
void require_few_open_brackets(std::string_view text, const YamlSource& source) {
  constexpr int most_open = 100 * max_config_depth;
  int open = 0;
  for (const char mark : text) {
    if (mark == '[' || mark == '{') ++open;
    if ((mark == ']' || mark == '}') && open > 0) --open;
    if (open > most_open) refuse_intricacy({source.name}, too_deep());
  }
}

// Builds the tree from the parser's events, which lets the limits apply before memory is spent.
class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(const YamlSource& source) : source_(source) {}

  [[nodiscard]] NodePointer document() const { return document_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchored_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(node_at(mark, YamlNode::Kind::null), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchored_.find(anchor);
    if (found == anchored_.end())
      refuse(mark.line + 1, mark.column + 1, "this alias is inside its own anchor");
    attach(found->second);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    YamlNode node = node_at(mark, YamlNode::Kind::scalar);
    node.text = value;
    if (tag != "?") node.style = YamlNode::Style::quoted;
    if (tag == "tag:yaml.org,2002:binary") {
      const auto bytes = YAML::DecodeBase64(value);
      node.text.assign(bytes.begin(), bytes.end());
      node.style = YamlNode::Style::binary;
    }
    node.expanded_bytes += std::ssize(node.text);
    finish(std::move(node), anchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, YamlNode::Kind::list), anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(node_at(mark, YamlNode::Kind::map), anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  static YamlNode node_at(const YAML::Mark& mark, YamlNode::Kind kind) {
    return {.kind = kind, .line = mark.line + 1, .column = mark.column + 1};
  }

  [[noreturn]] void refuse(int line, int column, std::string fact) const {
    refuse_intricacy(source_.place(line, column), std::move(fact));
  }

  void require_depth(const YamlNode& node) const {
    if (std::ssize(open_) + node.depth <= max_config_depth) return;
    refuse(node.line, node.column, too_deep());
  }

  void open(YamlNode node, YAML::anchor_t anchor) {
    require_depth(node);
    open_.emplace_back(std::move(node), anchor);
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    finish(std::move(node), anchor);
  }

  void finish(YamlNode node, YAML::anchor_t anchor) {
    const auto shared = std::make_shared<const YamlNode>(std::move(node));
    if (anchor != YAML::NullAnchor) anchored_[anchor] = shared;
    attach(shared);
  }

  void attach(const NodePointer& node) {
    require_depth(*node);
    if (open_.empty()) {
      document_ = node;
      return;
    }
    YamlNode& parent = open_.back().first;
    parent.children.push_back(node);
    if (parent.kind == YamlNode::Kind::list && parent.children.size() > max_config_list_items) {
      refuse(parent.line, parent.column, "lists more than " + format_count(max_config_list_items, "item"));
    }
    parent.depth = std::max(parent.depth, node->depth + 1);
    parent.expanded_bytes += node->expanded_bytes;
    if (parent.expanded_bytes <= max_expanded_config_bytes) return;
    refuse(
        parent.line, parent.column,
        fmt::format("its aliases expand to more than {}", format_count(max_expanded_config_bytes, "byte")));
  }

  const YamlSource& source_;
  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, NodePointer> anchored_;
  NodePointer document_;
};

bool can_stand_bare(std::string_view text) {
  const auto is_safe = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("_./-+").find(static_cast<char>(byte)) != std::string::npos;
  };
  const std::string word(text);
  return !text.empty() && text != "-" && std::ranges::all_of(text, is_safe) &&
         ::strcasecmp(word.c_str(), "null") != 0 && ::strcasecmp(word.c_str(), "auto") != 0;
}

}  // namespace

std::string Place::to_line() const {
  return line == 0 ? source : fmt::format("{}:{}", source, line);
}

std::string Place::to_column() const {
  return line == 0 ? source : fmt::format("{}:{}:{}", source, line, column);
}

Place YamlSource::place(int line, int column) const {
  return has_lines ? Place{name, line, column} : Place{name};
}

std::vector<KeyAndValue> entries_of(const YamlNode& map) {
  using Kind = YamlNode::Kind;
  std::vector<KeyAndValue> entries;
  std::vector<const YamlNode*> merged;
  std::set<std::string_view> names;
  for (std::size_t index = 0; index + 1 < map.children.size(); index += 2) {
    const YamlNode& key = *map.children[index];
    const YamlNode& value = *map.children[index + 1];
    const auto is_map = [](const auto& node) { return node->kind == Kind::map; };
    if (key.text == "<<" && value.kind == Kind::map) {
      merged.push_back(&value);
    } else if (key.text == "<<" && value.kind == Kind::list && std::ranges::all_of(value.children, is_map)) {
      for (const auto& child : value.children) merged.push_back(child.get());
    } else {
      entries.emplace_back(&key, &value);
      names.insert(key.text);
    }
  }
  for (const YamlNode* other : merged) {
    for (const KeyAndValue& entry : entries_of(*other)) {
      if (names.insert(entry.first->text).second) entries.push_back(entry);
    }
  }
  return entries;
}

std::shared_ptr<const YamlNode> parse_yaml(const std::string& text, const YamlSource& source) {
  require_few_open_brackets(text, source);
  // The parser notices a quote that is never closed only if the text does not end in a line break.
  std::istringstream stream(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  TreeBuilder builder(source);
  NodePointer first;
  try {
    YAML::Parser parser(stream);
    for (NodePointer last; parser.HandleNextDocument(builder); last = builder.document()) {
      const NodePointer next = builder.document();
      // The parser gives empty documents without end at a token that can start nothing.
      if (last && last->line == next->line && last->column == next->column && last->kind == next->kind) {
        throw Error(yaml_syntax_error("nothing can start here", text, source, next->line, next->column));
      }
      if (next->kind == YamlNode::Kind::null) continue;
      if (first)
        throw Error(
            yaml_syntax_error("a second document starts here", text, source, next->line, next->column));
      first = next;
    }
  } catch (const YAML::Exception& fault) {
    throw Error(yaml_syntax_error(fault.msg, text, source, fault.mark.line + 1, fault.mark.column + 1));
  }
  return first ? first : std::make_shared<const YamlNode>();
}

std::string yaml_scalar(std::string_view text) {
  if (can_stand_bare(text)) return std::string(text);
  if (slip_in_text(text, /*is_quoted=*/true)) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    return fmt::format("!!binary \"{}\"", YAML::EncodeBase64(bytes, text.size()));
  }
  std::string quoted = "\"";
  for (std::size_t position = 0; position < text.size();) {
    const std::size_t start = position;
    const std::int32_t character = next_code_point(text, position);
    const std::string_view bytes = text.substr(start, position - start);
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += character != ' ' && is_blank(bytes) ? fmt::format("\\u{:04x}", character) : std::string(bytes);
  }
  return quoted + '"';
}

}  // namespace verto::pipeline
