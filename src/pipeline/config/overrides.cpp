#include <fmt/format.h>

#include <charconv>

#include "common/text.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/settings.h"

namespace verto::pipeline {
namespace {

constexpr const char* set_flag = "--set";

class Override {
 public:
  Override(const std::string& assignment, Settings& settings, Findings& findings)
      : assignment_(assignment), settings_(settings), reader_(source_, findings) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos || equals == 0)
      refuse("is not key=value", "write --set section.key=value");
    appends_ = assignment[equals - 1] == '+';
    key_ = assignment.substr(0, equals - (appends_ ? 1 : 0));
    value_ = assignment.substr(equals + 1);
  }

  void apply() {
    const std::size_t dot = key_.find('.');
    if (dot == std::string::npos) {
      if (is_top_section(key_)) refuse("names a section", fmt::format("write --set {}.KEY=VALUE", key_));
      set_key("", key_, settings_.sections[""]);
      return;
    }
    const std::string section = key_.substr(0, dot);
    const std::string rest = key_.substr(dot + 1);
    if (!is_top_section(section)) throw Error(unknown_key("", section, origin()));
    const std::string name = rest.substr(0, rest.find_first_of(".["));
    if (!is_corpus_list(section, name)) {
      set_key(section, rest, settings_.sections[section]);
    } else if (name == "test") {
      set_corpus("data.test", rest.substr(name.size()), settings_.test);
    } else {
      set_corpora(name, rest.substr(name.size()));
    }
  }

 private:
  [[nodiscard]] std::string origin() const { return fmt::format("{} {}", set_flag, key_); }
  [[nodiscard]] bool unsets() const { return value_.empty() || is_auto(value_); }

  [[noreturn]] void refuse(std::string fact, std::string advice) const {
    throw Error(Diagnostic::error("bad-argument", fmt::format("cannot apply --set {}", quote(assignment_)))
                    .at(set_flag, std::move(fact))
                    .fixed_by(std::move(advice)));
  }

  // For a list or a corpus. Any other value is taken as it stands.
  [[nodiscard]] std::shared_ptr<const YamlNode> value_as_yaml() const {
    if (value_.starts_with('[') || value_.starts_with('{')) return parse_yaml(value_, source_);
    if (unsets()) return std::make_shared<const YamlNode>();
    return std::make_shared<const YamlNode>(
        YamlNode{.kind = YamlNode::Kind::scalar, .style = YamlNode::Style::binary, .text = value_});
  }

  void require_no_append() const {
    if (appends_) refuse("only allow, data.train and data.valid can be added to", "write = instead of +=");
  }

  void set_key(const std::string& section, const std::string& name, SettingGroup& group) {
    const Option* option = declaration_of(section, name);
    if (option == nullptr) throw Error(unknown_key(section, name, origin()));
    if (option->kind != Option::Kind::list) {
      require_no_append();
      group.settings.erase(name);
      if (!unsets()) group.settings[name] = {{value_}, {set_flag}};
      return;
    }
    if (!appends_) group.settings.erase(name);
    if (const auto added = reader_.read_value(*value_as_yaml(), section, name)) {
      auto& values = group.settings.emplace(name, Setting{.place = added->place}).first->second.values;
      values.insert(values.end(), added->values.begin(), added->values.end());
    }
  }

  // `rest` is what follows the corpus in the key: nothing, or such as ".source".
  void set_corpus(const std::string& section, const std::string& rest, std::optional<SettingGroup>& corpus) {
    require_no_append();
    if (rest.empty()) {
      corpus = reader_.read_one_corpus(*value_as_yaml(), section);
      return;
    }
    if (!rest.starts_with('.'))
      refuse("does not name a corpus's key", "write such as data.train[0].source=FILE");
    SettingGroup changed = corpus.value_or(SettingGroup{.place = {set_flag}});
    const std::string name = rest.substr(1);
    set_key(section, name, changed);
    // A corpus is one file or two, so naming it in one way replaces the other.
    if (!unsets() && name == "path") {
      changed.settings.erase("source");
      changed.settings.erase("target");
    } else if (!unsets() && (name == "source" || name == "target")) {
      changed.settings.erase("path");
    }
    corpus = changed.settings.empty() ? std::nullopt : std::optional(std::move(changed));
  }

  // Takes "[1]" off the front of `rest`. One past the last corpus makes a new one.
  std::size_t take_index(const std::string& list, std::size_t count, std::string& rest) const {
    if (!rest.starts_with('[')) {
      if (count <= 1) return 0;
      refuse(fmt::format("data.{} lists {} corpora", list, count),
             fmt::format("say which, counting from 0: data.{}[0]{}", list, rest));
    }
    std::size_t index = 0;
    const auto [end, failure] = std::from_chars(rest.data() + 1, rest.data() + rest.size(), index);
    if (failure != std::errc() || *end != ']' || index > count) {
      refuse(fmt::format("data.{} lists {}, numbered from 0", list, count),
             fmt::format("use a number up to {}, which adds a corpus", count));
    }
    rest.erase(0, static_cast<std::size_t>(end + 1 - rest.data()));
    return index;
  }

  void set_corpora(const std::string& list, std::string rest) {
    std::vector<SettingGroup>& corpora = list == "train" ? settings_.train : settings_.valid;
    if (rest.empty()) {
      const auto node = value_as_yaml();
      if (!appends_) corpora.clear();
      for (SettingGroup& added : reader_.read_corpora(*node, list, corpora.size()))
        corpora.push_back(std::move(added));
      return;
    }
    const std::size_t index = take_index(list, corpora.size(), rest);
    const bool exists = index < corpora.size();
    std::optional<SettingGroup> corpus = exists ? std::optional(corpora[index]) : std::nullopt;
    set_corpus((list == "train" ? corpus_section : valid_section)(index), rest, corpus);
    const auto offset = static_cast<std::ptrdiff_t>(index);
    if (exists) corpora.erase(corpora.begin() + offset);
    if (corpus) corpora.insert(corpora.begin() + offset, std::move(*corpus));
  }

  const YamlSource source_{.name = set_flag, .has_lines = false};
  const std::string& assignment_;
  Settings& settings_;
  SettingsReader reader_;
  std::string key_;
  std::string value_;
  bool appends_ = false;
};

}  // namespace

void apply_override(const std::string& assignment, Settings& settings, Findings& findings) {
  findings.attempt([&] { Override(assignment, settings, findings).apply(); });
}

}  // namespace verto::pipeline
