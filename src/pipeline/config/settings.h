#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/findings.h"
#include "pipeline/config/yaml_tree.h"

namespace verto::pipeline {

// What the user wrote, as text under known keys. Values are judged only once nothing can override them.

struct Setting {
  std::vector<std::string> values;  // one, or a list's items
  Place place;
};

// The settings of a section or a corpus, by name.
struct SettingGroup {
  Place place;
  std::map<std::string, Setting> settings;
};

struct Settings {
  std::map<std::string, SettingGroup> sections;  // "" is the top level
  std::vector<SettingGroup> train;
  std::vector<SettingGroup> valid;
  std::optional<SettingGroup> test;
};

// Takes settings from YAML, and reports keys that are unknown, repeated or of the wrong form.
class SettingsReader {
 public:
  SettingsReader(YamlSource source, Findings& findings) : source_(std::move(source)), findings_(findings) {}

  Settings read(const YamlNode& root);

  // One corpus or a list of them, for the list "train" or "valid". The first is numbered `first_index`.
  std::vector<SettingGroup> read_corpora(const YamlNode& node, std::string_view list,
                                         std::size_t first_index = 0);
  std::optional<SettingGroup> read_one_corpus(const YamlNode& node, const std::string& section);
  std::optional<Setting> read_value(const YamlNode& node, const std::string& section,
                                    const std::string& name);

 private:
  using Visitor = std::function<void(const std::string& name, const YamlNode& value)>;

  void for_each_key(const YamlNode& map, const std::string& section, const Visitor& visit);
  void read_section(const YamlNode& node, const std::string& section, Settings& settings);
  std::optional<std::string> read_text(const YamlNode& node, const std::string& key);
  void wrong_form(const YamlNode& node, const std::string& key, std::string_view wanted, std::string advice);
  void report(const Diagnostic& diagnostic);

  YamlSource source_;
  Findings& findings_;
};

// Applies one `--set`, such as "train.epochs=3", "data.train[1].path=a.tsv" or "allow+=misaligned".
void apply_override(const std::string& assignment, Settings& settings, Findings& findings);

bool is_auto(std::string_view value);

// Adds the diagnostic, but throws Error once there are so many that the file is hardly a config.
void report_config_problem(const Diagnostic& diagnostic, Findings& findings);

}  // namespace verto::pipeline
