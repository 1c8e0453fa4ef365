#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common/document.h"
#include "common/hash.h"
#include "support/assertions.h"
#include "support/runs.h"
#include "training/checkpoint.h"

namespace verto::testing {

// A folder with a tiny corpus and config, in which `verto train` is run.
class TrainFixture : public ::testing::Test {
 protected:
  using Settings = std::vector<std::string>;

  TrainFixture() { write_tiny_run(folder_); }

  static Settings with(Settings settings, const Settings& more) {
    settings.insert(settings.end(), more.begin(), more.end());
    return settings;
  }

  Outcome train(const Settings& settings = {}) { return run_on_config(folder_, "train", settings); }

  std::filesystem::path checkpoint(std::int64_t step, const std::string& run = "run") {
    return checkpoint_folder({folder_ / run}, step);
  }

  std::vector<std::string> checkpoint_names() {
    std::vector<std::string> names;
    for (const auto& path : list_checkpoints({folder_ / "run"})) names.insert(names.begin(), path.filename());
    return names;
  }

  static std::string weights_hash(const std::filesystem::path& model) {
    return hash_file(model / "model.safetensors");
  }

  // The records of metrics.jsonl, of one kind or of all, without the fields that depend on the clock.
  std::vector<Json> records(const std::string& kind = "", const std::string& run = "run") {
    std::vector<Json> found;
    for (const std::string& line : split_lines(folder_.read(run + "/metrics.jsonl"))) {
      Json record = Json::parse(line);
      record.erase("seconds");
      record.erase("target_tokens_per_second");
      if (kind.empty() || record.at("kind") == kind) found.push_back(record);
    }
    return found;
  }

  Scratch folder_;
};

}  // namespace verto::testing
