#include "pipeline/config/config.h"

#include <fmt/format.h>

#include <cstdlib>

#include "common/text.h"
#include "pipeline/config/built_in.h"
#include "pipeline/config/keys.h"
#include "pipeline/config/opennmt_signs.h"
#include "pipeline/config/settings.h"
#include "pipeline/config/typing_slips.h"
#include "pipeline/config/yaml_text.h"

namespace verto::pipeline {
namespace {

std::string with_home_folder(const std::string& value) {
  const char* home = std::getenv("HOME");
  return value.starts_with("~/") && home != nullptr ? home + value.substr(1) : value;
}

Diagnostic bad_value(const Option& option, const std::string& key, const std::string& value,
                     const Place& place) {
  return Diagnostic::error("bad-value", fmt::format("{} must be {}", key, option.expects))
      .at(fmt::format("{} {}", place.to_column(), key), "is " + quote(value))
      .fixed_by(
          slip_in_value(option, value).value_or("give such a value, or leave the key out for its default"));
}

void apply_group(const SettingGroup& group, Section& section, Origins& origins, Findings& findings) {
  for (const auto& [name, setting] : group.settings) {
    Option& option = *section.options.find(name);
    const std::string key = full_key(section.name, name);
    // A corpus's key whose value was refused is not also missing.
    if (section.name.starts_with("data.")) origins.record(key, setting.place.to_line());
    for (const std::string& value : setting.values) {
      if (option.set(option.kind == Option::Kind::text ? with_home_folder(value) : value)) {
        if (!option.get().empty()) origins.record(key, setting.place.to_line());
      } else {
        report_config_problem(bad_value(option, key, value, setting.place), findings);
      }
    }
  }
}

// `data.test` is a number of pairs where it is not a corpus.
void take_test_size(Settings& settings, Config& config, Findings& findings) {
  if (!settings.test || settings.test->settings.size() != 1 || !settings.test->settings.contains("path"))
    return;
  const std::string value = settings.test->settings.at("path").values.front();
  if (value.find_first_not_of("0123456789,._%- ") != std::string::npos) return;
  constexpr std::int64_t most_test_pairs = 100'000;
  OptionSet options;
  const Option& option = options.add("test", config.data.test_pairs, {1, most_test_pairs}, "");
  if (!option.set(value)) findings.add(bad_value(option, "data.test", value, settings.test->place));
  config.origins.record("data.test", settings.test->place.to_line());
  settings.test.reset();
}

Config apply_settings(Settings& settings, Findings& findings) {
  Config config;
  config.data.train.resize(settings.train.size());
  take_test_size(settings, config, findings);
  config.data.valid.resize(settings.valid.size());
  if (settings.test) config.data.test.emplace();
  std::size_t next_corpus = 0;
  std::size_t next_set = 0;
  for (Section& section : sections_of(config)) {
    const bool is_corpus = section.name.starts_with("data.");
    const SettingGroup& group = !is_corpus                               ? settings.sections[section.name]
                                : section.name.starts_with("data.valid") ? settings.valid[next_set++]
                                : section.name == "data.test"            ? *settings.test
                                                                         : settings.train[next_corpus++];
    if (is_corpus) config.origins.record(section.name, group.place.to_line());
    apply_group(group, section, config.origins, findings);
  }
  return config;
}

// Returns whether it filled every size: a key that has an origin stays, unless `replaces`.
bool apply_preset(Config& config, bool replaces, Findings& findings) {
  const std::string name = name_of(config.model.preset, model::preset_choices());
  const YamlSource source{.name = "preset " + name, .has_lines = false};
  SettingGroup preset = SettingsReader(source, findings)
                            .read(*parse_yaml(built_in_yaml("presets/" + name + ".yaml"), source))
                            .sections["model"];
  const std::size_t given = std::erase_if(preset.settings, [&](const auto& entry) {
    return !replaces && config.origins.has("model." + entry.first);
  });
  Section section{.name = "model"};
  config.model.declare(section.options);
  apply_group(preset, section, config.origins, findings);
  return given == 0;
}

void require_keys(const Settings& settings, const std::filesystem::path& path, Findings& findings) {
  const auto missing = [&](std::string_view key, std::string advice) {
    findings.add(Diagnostic::error("missing-key", fmt::format("{} is required", key))
                     .at(path.string(), "does not set it")
                     .fixed_by(std::move(advice)));
  };
  if (!settings.sections.at("").settings.contains("run_dir")) {
    missing("run_dir", "name a folder for all that the run writes, such as run_dir: runs/en-de");
  }
  if (settings.train.empty()) {
    missing("data.train", "name a corpus, such as data: {train: {source: train.en, target: train.de}}");
  }
}

// A run's saved config travels with a copy of the folder, and would go on training the original.
void check_own_run(const Config& config, const std::filesystem::path& path, Findings& findings) {
  const RunFolder around{path.has_parent_path() ? path.parent_path() : "."};
  const bool is_a_runs_config = is_same_file(path, around.config()) && is_folder(around.shards());
  const bool names_its_run = config.origins.of("run_dir").starts_with(path.string() + ":");
  if (!is_a_runs_config || !names_its_run || is_same_file(around.root, config.run_dir)) return;
  findings.add(Diagnostic::error("run-moved", "this run's saved config names another run folder")
                   .at(path.string(), "lies in the run folder " + around.root.string())
                   .at(config.origins.of("run_dir"), "is " + config.run_dir)
                   .fixed_by("set run_dir to the folder that you mean", {"run_dir=" + around.root.string()}));
}

}  // namespace

void Config::declare(OptionSet& options) {
  options.add("run_dir", run_dir, "The folder for all that the run writes; required");
  options.add("seed", seed, {0}, "Seeds the first weights, the order of pairs and dropout");
  options.add("allow", allow, "Codes of guessing checks to silence");
}

void use_preset(Config& config, model::Preset preset) {
  config.model.preset = preset;
  Findings none;
  apply_preset(config, /*replaces=*/true, none);
}

void fill_from_preset(Config& config, Findings& findings) {
  const bool names_preset = config.origins.has("model.preset");
  if (config.train.init_from.empty() || names_preset)
    config.fits_preset = apply_preset(config, /*replaces=*/false, findings) && !names_preset;
}

Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                   Findings& findings) {
  Settings settings;
  if (!findings.attempt([&] {
        const auto root = read_yaml_file(path);
        refuse_opennmt_config(*root, path);
        settings = SettingsReader({path.string()}, findings).read(*root);
      })) {
    findings.throw_if_errors();
  }
  for (const std::string& assignment : overrides) apply_override(assignment, settings, findings);
  Config config;
  if (!findings.attempt([&] { config = apply_settings(settings, findings); })) findings.throw_if_errors();
  require_keys(settings, path, findings);
  check_own_run(config, path, findings);
  findings.attempt([&] { require_guessing_codes(config.allow, config.origins.of("allow")); });

  config.has_tokenizer_keys = !settings.sections["tokenizer"].settings.empty();
  fill_from_preset(config, findings);

  Findings allowing(config.allow);
  allowing.add(findings.all());
  findings = std::move(allowing);
  return config;
}

}  // namespace verto::pipeline
