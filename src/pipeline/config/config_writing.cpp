#include <fmt/ranges.h>

#include "pipeline/config/config.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/yaml_tree.h"

namespace verto::pipeline {
namespace {

// Inherited tokenizers are found anew on each load, since the folder that holds them may go.
bool is_written(const Config& config, const Section& section) {
  return section.name != "tokenizer" || !config.inherits_tokenizers;
}

// "key: value" for each key that is set.
std::vector<std::string> yaml_entries(const Section& section) {
  std::vector<std::string> entries;
  for (const Option& option : section.options.all()) {
    std::vector<std::string> values = option.get();
    for (std::string& value : values) value = yaml_scalar(value);
    if (option.kind == Option::Kind::list &&
        (is_top_section(section.name) || section.name.empty() || !values.empty())) {
      entries.push_back(fmt::format("{}: [{}]", option.key, fmt::join(values, ", ")));
    } else if (!values.empty()) {
      entries.push_back(fmt::format("{}: {}", option.key, values.front()));
    }
  }
  return entries;
}

}  // namespace

std::string to_yaml(const Config& config) {
  Config copy = config;
  std::string yaml(written_config_heading);
  for (const Section& section : sections_of(copy)) {
    if (!is_written(config, section)) continue;
    const std::vector<std::string> entries = yaml_entries(section);
    if (section.name.empty()) {
      yaml += fmt::format("{}\n", fmt::join(entries, "\n"));
    } else if (is_top_section(section.name)) {
      yaml += fmt::format("{}:\n  {}\n", section.name, fmt::join(entries, "\n  "));
      if (section.name == "data" && config.data.test_pairs)
        yaml += fmt::format("  test: {}\n", *config.data.test_pairs);
    } else if (section.name == "data.test" ||
               (section.name == "data.valid" && config.data.valid.size() == 1)) {
      yaml += fmt::format("  {}:\n    {}\n", section.name.substr(section.name.find('.') + 1),
                          fmt::join(entries, "\n    "));
    } else {
      if (section.name == corpus_section(0)) yaml += "  train:\n";
      if (section.name == valid_section(0)) yaml += "  valid:\n";
      yaml += fmt::format("    - {}\n", fmt::join(entries, "\n      "));
    }
  }
  return yaml;
}

std::map<std::string, std::string> settings_of(const Config& config) {
  Config copy = config;
  std::map<std::string, std::string> settings;
  for (const Section& section : sections_of(copy)) {
    if (!is_written(config, section)) continue;
    for (const Option& option : section.options.all()) {
      const std::vector<std::string> values = option.get();
      if (values.empty()) continue;
      settings[full_key(section.name, option.key)] = fmt::to_string(fmt::join(values, ", "));
    }
  }
  if (config.data.test_pairs) settings["data.test"] = std::to_string(*config.data.test_pairs);
  return settings;
}

}  // namespace verto::pipeline
