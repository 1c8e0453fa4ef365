#include "pipeline/config/settings.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "common/text.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/typing_slips.h"

namespace verto::pipeline {
namespace {

using Kind = YamlNode::Kind;

std::string form_of(const YamlNode& node) {
  if (node.kind == Kind::scalar) return quote(node.text);
  if (node.kind == Kind::null) return "empty";
  return node.kind == Kind::list ? "a list" : "a group of keys";
}

bool says_nothing(const YamlNode& node) {
  return node.kind == Kind::null ||
         (node.kind == Kind::scalar &&
          (node.text.empty() || (node.style == YamlNode::Style::plain && is_auto(node.text))));
}

bool is_known(const std::string& section, const std::string& name) {
  return declaration_of(section, name) != nullptr || is_corpus_list(section, name) ||
         (section.empty() && is_top_section(name));
}

}  // namespace

bool is_auto(std::string_view value) {
  return value.size() == 4 && ::strcasecmp(std::string(value).c_str(), "auto") == 0;
}

void report_config_problem(const Diagnostic& diagnostic, Findings& findings) {
  constexpr std::size_t most_problems = 100;
  findings.add(diagnostic);
  if (findings.all().size() < most_problems) return;
  throw Error(Diagnostic::error("config-too-complex", "the config has too many problems to list")
                  .fixed_by("mend those above, or check that this is the intended file"));
}

void SettingsReader::report(const Diagnostic& diagnostic) {
  report_config_problem(diagnostic, findings_);
}

void SettingsReader::wrong_form(const YamlNode& node, const std::string& key, std::string_view wanted,
                                std::string advice) {
  report(Diagnostic::error("bad-value", fmt::format("{} must be {}", key, wanted))
             .at(source_.place(node).to_column(), "is " + form_of(node))
             .fixed_by(std::move(advice)));
}

void SettingsReader::for_each_key(const YamlNode& map, const std::string& section, const Visitor& visit) {
  std::map<std::string, const YamlNode*> seen;
  std::vector<KeyAndValue> misspelt;
  for (const auto& [key, value] : entries_of(map)) {
    const std::string origin = source_.place(*key).to_column();
    if (!is_known(section, key->text)) {
      report(unknown_key(section, key->text, origin));
      misspelt.emplace_back(key, value);
      continue;
    }
    if (const auto [first, is_new] = seen.emplace(key->text, key); !is_new) {
      report(
          Diagnostic::error("duplicate-key", fmt::format("{} is given twice", full_key(section, key->text)))
              .at(source_.place(*first->second).to_column(), "first here")
              .at(origin, "and again here")
              .fixed_by(section.starts_with("data.train") || section.starts_with("data.valid")
                            ? "keep one; a further corpus starts with its own dash"
                        : value->kind == Kind::map ? "join the two into one"
                                                   : "keep one"));
    }
    visit(key->text, *value);
  }
  // Going on with the likely spelling checks what lies below, and spares a complaint that the key is missing.
  for (const auto& [key, value] : misspelt) {
    const auto name = respell_key(section, key->text);
    if (name && seen.emplace(*name, key).second) visit(*name, *value);
  }
}

Settings SettingsReader::read(const YamlNode& root) {
  if (root.kind != Kind::map && root.kind != Kind::null) {
    throw Error(Diagnostic::error("config-syntax", fmt::format("{} is not a config", source_.name))
                    .at(source_.place(root).to_column(), fmt::format("is {}, not keys", form_of(root)))
                    .fixed_by("give a YAML file with the keys run_dir and data, as in configs/example.yaml"));
  }
  Settings settings;
  read_section(root, "", settings);
  return settings;
}

void SettingsReader::read_section(const YamlNode& node, const std::string& section, Settings& settings) {
  if (says_nothing(node)) return;
  if (node.kind != Kind::map) {
    wrong_form(node, section, "a group of keys",
               section == "model" && node.kind == Kind::scalar
                   ? "name a size as model: {preset: small}, and the output folder as run_dir"
                   : "write its keys below it, each as an indented key: value with no dash");
    return;
  }
  for_each_key(node, section, [&](const std::string& name, const YamlNode& value) {
    if (section.empty() && is_top_section(name)) {
      read_section(value, name, settings);
    } else if (is_corpus_list(section, name) && name == "test") {
      settings.test = read_one_corpus(value, "data.test");
    } else if (is_corpus_list(section, name)) {
      (name == "train" ? settings.train : settings.valid) = read_corpora(value, name);
    } else if (auto setting = read_value(value, section, name)) {
      settings.sections[section].settings[name] = std::move(*setting);
    }
  });
}

std::vector<SettingGroup> SettingsReader::read_corpora(const YamlNode& node, std::string_view list,
                                                       std::size_t first_index) {
  std::vector<SettingGroup> corpora;
  const auto add = [&](const YamlNode& item) {
    auto corpus = read_one_corpus(
        item, (list == "train" ? corpus_section : valid_section)(first_index + corpora.size()));
    if (corpus) corpora.push_back(std::move(*corpus));
  };
  if (node.kind != Kind::list) {
    add(node);
  } else {
    for (const auto& item : node.children) add(*item);
  }
  return corpora;
}

std::optional<SettingGroup> SettingsReader::read_one_corpus(const YamlNode& node,
                                                            const std::string& section) {
  if (says_nothing(node) || (node.kind != Kind::scalar && node.children.empty())) return std::nullopt;
  if (node.kind == Kind::list) {
    if (node.children.size() == 1) return read_one_corpus(*node.children.front(), section);
    wrong_form(node, section, "one corpus", "write two aligned files as {source: FILE, target: FILE}");
    return std::nullopt;
  }
  SettingGroup corpus{.place = source_.place(node)};
  const auto take = [&](const std::string& name, const YamlNode& value) {
    if (auto setting = read_value(value, section, name)) corpus.settings[name] = std::move(*setting);
  };
  if (node.kind == Kind::scalar) {
    take("path", node);
  } else {
    for_each_key(node, section, take);
  }
  return corpus;
}

std::optional<std::string> SettingsReader::read_text(const YamlNode& node, const std::string& key) {
  if (node.kind != Kind::scalar) {
    wrong_form(node, key, "a single value",
               "write one value after the colon; quote it if it starts with [ or {");
    return std::nullopt;
  }
  if (node.style == YamlNode::Style::binary) return node.text;
  const auto slip = slip_in_text(node.text, node.style == YamlNode::Style::quoted);
  if (!slip) return node.text;
  report(Diagnostic::error("bad-value", fmt::format("{} does not say what was meant", key))
             .at(source_.place(node).to_column(), "reads as " + quote(node.text))
             .fixed_by(*slip));
  return std::nullopt;
}

std::optional<Setting> SettingsReader::read_value(const YamlNode& node, const std::string& section,
                                                  const std::string& name) {
  if (says_nothing(node)) return std::nullopt;
  Setting setting{.place = source_.place(node)};
  const auto add = [&](const YamlNode& item) {
    if (auto text = read_text(item, full_key(section, name))) setting.values.push_back(std::move(*text));
  };
  if (node.kind == Kind::list && declaration_of(section, name)->kind == Option::Kind::list) {
    for (const auto& item : node.children) add(*item);
  } else {
    add(node);
  }
  return setting;
}

}  // namespace verto::pipeline
