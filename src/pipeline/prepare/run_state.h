#pragma once

#include <optional>
#include <vector>

#include "common/run_folder.h"
#include "data/shards/manifest.h"
#include "model/model_folder.h"

namespace verto {

// What a run folder holds that preparing its data must respect or can reuse.
struct RunState {
  std::optional<Manifest> manifest;
  std::vector<Evidence> shard_damage;  // a damaged manifest included
  std::vector<Evidence> validation_damage;
  std::optional<ModelDescription> checkpoint;  // the newest that can be read

  // Checks every byte of the shards, of which reading the state looks only at the ends.
  void verify_shards(const RunFolder& run, int threads);

  [[nodiscard]] bool is_same_as(const RunState& other) const;
};

// Throws Error only for files of a later release, which must not be replaced.
RunState read_run_state(const RunFolder& run);

}  // namespace verto
