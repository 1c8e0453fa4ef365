#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/findings.h"
#include "common/options.h"
#include "common/run_folder.h"
#include "data/options.h"
#include "model/options.h"
#include "search/options.h"
#include "tokenizer/options.h"
#include "training/options.h"

namespace verto::pipeline {

struct Config {
  std::string run_dir;
  std::int64_t seed = 1;
  std::vector<std::string> allow;
  data::DataOptions data;
  tokenizer::TokenizerOptions tokenizer;
  model::ModelOptions model;
  training::TrainOptions train;
  search::SearchOptions translate;

  Origins origins;  // of the keys that were given a value; also of each corpus, as "data.train[0]"
  bool has_tokenizer_keys = false;
  // The tokenizer files are those of train.init_from, or of the run's checkpoint once it has one.
  bool inherits_tokenizers = false;
  // The most ids that the base model's languages add to a source, and to a target.
  std::int64_t source_marks = 0;
  std::int64_t target_marks = 0;
  // No size of the model was given, so the preset is chosen once the corpus is known.
  bool fits_preset = false;
  std::set<std::string> automatic_keys;  // those that `auto` has filled

  void declare(OptionSet& options);  // the keys of the top level
  [[nodiscard]] RunFolder run_folder() const { return {run_dir}; }
};

// Reads the YAML file, and no other. Then it applies each "section.key=value". Every problem goes to
// `findings`, and a key with one keeps its default, so that later checks can go on. Throws Error only if
// there is nothing to go on. Afterwards `findings` drops what the config allows.
Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                   Findings& findings);

// The last step of loading: fills the model's sizes from its preset, unless train.init_from is to give them.
void fill_from_preset(Config& config, Findings& findings);

// Replaces the model's sizes with those of this preset.
void use_preset(Config& config, model::Preset preset);

inline constexpr std::string_view written_config_heading = "# Written by Verto: every setting of this run.\n";

// YAML that load_config reads back to the same values. It starts with the heading above.
std::string to_yaml(const Config& config);

// "run_dir=runs/en-de-2": an override that names an unused folder beside this run's.
std::string fresh_run_setting(const Config& config);

// Each value that is set, by its full key.
std::map<std::string, std::string> settings_of(const Config& config);

}  // namespace verto::pipeline
