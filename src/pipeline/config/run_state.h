#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/shards/manifest.h"
#include "pipeline/config/inheritance.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

struct DamagedCheckpoint {
  std::filesystem::path folder;
  Diagnostic damage;
};

// What a config's run folder and base model hold. It is read once, and every later stage works from it.
struct RunState {
  Config config;  // with what it inherits from the base model
  std::optional<BaseModel> base_model;
  std::optional<training::CheckpointDescription> checkpoint;  // the newest that is sound
  std::vector<DamagedCheckpoint> damaged_checkpoints;         // those that are newer
  std::optional<data::Manifest> manifest;
  std::string manifest_hash;           // of its file, sound or not
  std::vector<Evidence> shard_damage;  // a damaged manifest included
  std::vector<Evidence> validation_damage;

  // Checks every byte of the shards, of which open_run looks only at the ends.
  void verify_shards(int threads);
  // Whether another process has prepared or trained the run since this was read.
  [[nodiscard]] bool is_outdated() const;
};

// How much of a checkpoint is checked: its small files and the sizes of the rest, or every byte.
enum class Verify { quickly, wholly };

// Writes nothing. Damage is recorded in the result. Files of a later release, which must not be replaced, and
// a base model that cannot be used go to `findings`.
RunState open_run(const Config& config, Findings& findings, Verify verify = Verify::quickly);

}  // namespace verto::pipeline
