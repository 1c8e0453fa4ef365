#include "pipeline/config/run_state.h"

#include "common/findings.h"
#include "common/hash.h"
#include "common/text.h"
#include "data/shards/shard_set.h"
#include "data/shards/validation_text.h"
#include "pipeline/config/new_characters.h"
#include "training/checkpoint.h"

namespace verto::pipeline {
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

std::string manifest_hash_of(const RunFolder& run) {
  return is_file(data::manifest_path(run.shards())) ? hash_file(data::manifest_path(run.shards())) : "";
}

void read_checkpoints(const RunFolder& run, Verify verify, RunState& state) {
  for (const std::filesystem::path& folder : training::list_checkpoints(run)) {
    try {
      if (verify == Verify::wholly) training::verify_checkpoint(folder);
      state.checkpoint = training::describe_checkpoint(folder);
      return;
    } catch (const Error& error) {
      // One from a later release, or one that cannot be read just now, may be perfectly sound.
      const Diagnostic& fault = error.diagnostics().front();
      if (fault.code == "newer-format" || fault.code == "read-failed") throw;
      state.damaged_checkpoints.push_back({folder, fault});
    }
  }
}

void read_shards(const RunFolder& run, RunState& state) {
  state.manifest_hash = manifest_hash_of(run);
  if (state.manifest_hash.empty()) return;
  state.shard_damage = damage_found_by([&] {
    state.manifest = data::read_manifest(run.shards());
    const data::ShardSet opened(run.shards(), *state.manifest);
  });
  if (state.manifest) {
    state.validation_damage = damage_found_by([&] {
      data::read_validation_text(run.shards(), *state.manifest);
      data::read_test_text(run.shards(), *state.manifest);
    });
  }
}

std::optional<BaseModel> find_base_model(const RunState& state, Findings& findings) {
  const Config& config = state.config;
  if (state.checkpoint) return BaseModel{state.checkpoint->model, true};
  std::optional<BaseModel> base_model;
  Findings faults;
  faults.attempt([&] {
    base_model = {with_new_characters(model::describe_model(model::find_model_folder(config.train.init_from)),
                                      config, findings)};
  });
  for (const Diagnostic& fault : faults.all())
    findings.add(fault.at(config.origins.of("train.init_from"), "is " + quote(config.train.init_from)));
  return base_model;
}

}  // namespace

RunState open_run(const Config& config, Findings& findings, Verify verify) {
  RunState state{config};
  if (!config.run_dir.empty()) {
    findings.attempt([&] { read_checkpoints(config.run_folder(), verify, state); });
    findings.attempt([&] { read_shards(config.run_folder(), state); });
  }
  if (config.train.init_from.empty()) return state;
  state.base_model = find_base_model(state, findings);
  if (state.base_model) {
    state.config = inherit_from(*state.base_model, config, findings);
  } else {
    use_preset(state.config, config.model.preset);  // so that later checks can go on
  }
  return state;
}

void RunState::verify_shards(int threads) {
  if (!manifest || !shard_damage.empty()) return;
  shard_damage =
      damage_found_by([&] { data::ShardSet(config.run_folder().shards(), *manifest).verify(threads); });
}

bool RunState::is_outdated() const {
  const bool had_checkpoints = checkpoint || !damaged_checkpoints.empty();
  return manifest_hash != manifest_hash_of(config.run_folder()) ||
         had_checkpoints == training::list_checkpoints(config.run_folder()).empty();
}

}  // namespace verto::pipeline
