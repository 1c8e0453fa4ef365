#include "pipeline/prepare/run_state.h"

#include "common/findings.h"
#include "data/shards/shard_set.h"
#include "data/shards/validation_text.h"
#include "training/checkpoint.h"

namespace verto {
namespace {

std::vector<Evidence> damage_found_by(const std::function<void()>& step) {
  Findings findings;
  findings.attempt(step);
  std::vector<Evidence> damage;
  for (const Diagnostic& found : findings.all()) {
    if (found.code == "newer-format") throw Error(found);
    damage.push_back(found.evidence.empty() ? Evidence{found.code, found.message} : found.evidence.front());
  }
  return damage;
}

}  // namespace

RunState read_run_state(const RunFolder& run) {
  RunState state;
  for (const std::filesystem::path& folder : list_checkpoints(run)) {
    if (damage_found_by([&] { state.checkpoint = describe_checkpoint(folder).model; }).empty()) break;
  }
  if (!is_file(manifest_path(run.shards()))) return state;
  state.shard_damage = damage_found_by([&] {
    state.manifest = read_manifest(run.shards());
    const ShardSet opened(run.shards(), *state.manifest);
  });
  if (state.manifest) {
    state.validation_damage = damage_found_by([&] {
      read_validation_text(run.shards(), *state.manifest);
      read_test_text(run.shards(), *state.manifest);
    });
  }
  return state;
}

void RunState::verify_shards(const RunFolder& run, int threads) {
  if (!manifest || !shard_damage.empty()) return;
  shard_damage = damage_found_by([&] { ShardSet(run.shards(), *manifest).verify(threads); });
}

bool RunState::is_same_as(const RunState& other) const {
  if (checkpoint.has_value() != other.checkpoint.has_value()) return false;
  if (!manifest || !other.manifest) return manifest.has_value() == other.manifest.has_value();
  return manifest->shards == other.manifest->shards && manifest->validation == other.manifest->validation;
}

}  // namespace verto
