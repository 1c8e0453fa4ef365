#include <fmt/format.h>

#include "common/files.h"
#include "common/random.h"
#include "pipeline/config/yaml_tree.h"
#include "support/locations.h"
#include "unit/convert/opennmt_import.h"

namespace verto::testing {
namespace {

using KeyValues = std::map<std::string, std::string>;

KeyValues keys_of_package(const std::string& file) {
  KeyValues keys;
  for (const std::string& line :
       split_lines(read_file(source_root() / "tests/unit/convert/opennmt_keys" / file, 1 << 20))) {
    if (!line.starts_with('#')) keys[line.substr(0, line.find(": "))] = line.substr(line.find(": ") + 2);
  }
  return keys;
}

// "a.b: 1" as "{a: {b: 1}}".
std::string nested_yaml(const KeyValues& keys) {
  std::map<std::string, KeyValues> groups;
  std::string yaml = "{";
  for (const auto& [key, value] : keys) {
    const std::size_t dot = key.find('.');
    if (dot == std::string::npos) {
      yaml += fmt::format("{}: {},\n ", key, value);
    } else {
      groups[key.substr(0, dot)][key.substr(dot + 1)] = value;
    }
  }
  for (const auto& [name, group] : groups) yaml += fmt::format("{}: {},\n ", name, nested_yaml(group));
  return yaml + '}';
}

// The key is named beside a setting, or on a line of its own under a reason.
bool accounts_for(const std::string& yaml, const std::string& key) {
  std::string reason;
  for (const std::string& line : split_lines(yaml)) {
    if (line.starts_with("#     " + key + ": ")) return !reason.empty() && !reason.starts_with("not a key");
    if (line.starts_with("#   ") && !line.starts_with("#     ")) reason = line.substr(4);
    const std::size_t comment = line.find("  # ");
    if (comment == std::string::npos || comment < line.find_first_not_of(' ') || line.starts_with('#'))
      continue;
    const std::string sources = ',' + line.substr(comment + 3) + ',';
    if (sources.find(", " + key + ':') != std::string::npos ||
        sources.find(", " + key + ',') != std::string::npos)
      return true;
  }
  return false;
}

// All the keys first, then ever fewer, so that each meets both its companions and their defaults.
void expect_all_accounted_for(const KeyValues& known, const KeyValues& required) {
  Random random(7);
  for (unsigned round = 0; round < 24; ++round) {
    KeyValues keys = required;
    for (const auto& entry : known) {
      if (random.below(24) >= round) keys.insert(entry);
    }
    const ImportedConfig imported({nested_yaml(keys)});
    for (const auto& [key, value] : keys)
      ASSERT_TRUE(accounts_for(imported.yaml, key)) << key << '\n' << imported.yaml;
  }
}

TEST(OpenNmtKeys, EveryKeyOfPyIsCarriedOverOrExplained) {
  const KeyValues known = keys_of_package("py.txt");
  ASSERT_GT(known.size(), 300U);
  expect_all_accounted_for(known, {{"data.one.path_src", "a"},
                                   {"data.one.path_tgt", "b"},
                                   {"data.valid.path_src", "c"},
                                   {"data.valid.path_tgt", "d"}});
}

TEST(OpenNmtKeys, EveryKeyOfTfIsCarriedOverOrExplained) {
  const KeyValues known = keys_of_package("tf.txt");
  ASSERT_GT(known.size(), 100U);
  expect_all_accounted_for(known, {{"data.train_features_file", "a"},
                                   {"data.train_labels_file", "b"},
                                   {"data.eval_features_file", "c"},
                                   {"data.eval_labels_file", "d"},
                                   {"params.learning_rate", "2"},
                                   {"params.decay_params.model_dim", "512"},
                                   {"params.decay_params.warmup_steps", "100"}});
}

TEST(OpenNmtKeys, AnUnknownKeyIsListedHoweverDeep) {
  const auto imported = import_py("mine: {deep: {er: [1, {x: 2}]}}\n");
  EXPECT_TRUE(mentions(imported.yaml, {"not a key of OpenNMT-py", "#     mine.deep.er: [1, {x: 2}]\n"}));
  EXPECT_TRUE(mentions(imported.warnings, {"1.yaml:9 mine.deep.er"}));
}

TEST(OpenNmtKeys, UsersTextStaysText) {
  for (const std::string text :
       {"a: b", "a #b", "it's \"so\"", "x\nseed: 5", "x\rseed: 5", "x\u2028y", "auto", "null", "[a, b", "{}",
        "*a", "back\\slash", " lead", "a.b", "caf\u00e9\u00a0", "\xff"}) {
    const ImportedConfig imported({fmt::format(
        "data:\n  ? {0}\n  : {{path_src: {0}, path_tgt: b}}\nsave_model: {0}\nlog_file: {0}\n? {0}\n: {0}\n",
        yaml_scalar(text))});
    EXPECT_EQ(imported.config.data.train.at(0).source, text);
    EXPECT_EQ(imported.config.run_dir, text);
    EXPECT_TRUE(imported.sets({{"seed", ""}}));
    EXPECT_FALSE(mentions(imported.yaml, {"\u2028"}));
  }
}

}  // namespace
}  // namespace verto::testing
