#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/findings.h"
#include "base/options.h"
#include "base/run_folder.h"
#include "bundle/options.h"
#include "corpus/options.h"
#include "search/options.h"
#include "tokenizer/options.h"
#include "train/options.h"

namespace verto {

struct Config {
  std::string run_dir;
  std::int64_t seed = 1;
  std::vector<std::string> allow;
  DataOptions data;
  TokenizerOptions tokenizer;
  ModelOptions model;
  TrainOptions train;
  SearchOptions translate;

  Origins origins;

  [[nodiscard]] RunFolder run_folder() const { return {run_dir}; }
};

// Reads the YAML file, then applies each "section.key=value". Every problem goes to `findings`, and a key
// with one keeps its default, so that later checks can go on. Throws Error only if there is nothing to go on.
Config load_config(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                   Findings& findings);

// YAML that load_config reads back to the same values.
std::string to_yaml(const Config& config);

// Each value that is set, by its full key.
std::map<std::string, std::string> settings_of(const Config& config);

}  // namespace verto
