#include "pipeline/run/resumption.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/tags.h"
#include "training/recovery.h"

namespace verto {

ValidationResult measure_model(const Model& model, const Config& config, const Validator& validator,
                               Reporter& reporter) {
  const ModelInfo& info = model.description.info;
  const Placement placement{
      .device = libtorch_inference().choose_device(config.train.device, "train.device").device,
      .precision = Precision::float32,
      .threads = static_cast<int>(*config.train.threads)};
  const auto backend = libtorch_inference().open(info.architecture, model.weights, placement);
  const auto engine =
      placement.device == Device::cpu ? validator.engine_for(model.weights, placement.threads) : nullptr;
  ValidationResult result =
      *validator.measure(*backend, engine ? *engine : *backend, [] { return false; }, reporter);
  reporter.end_progress();
  result.step = info.trained_steps;
  return result;
}

namespace {

bool search_has_changed(const std::map<std::string, std::string>& before,
                        const std::map<std::string, std::string>& now) {
  return std::ranges::any_of(now, [&](const auto& setting) {
    const auto stored = before.find(setting.first);
    return setting.first.starts_with("translate.") && stored != before.end() &&
           stored->second != setting.second;
  });
}

}  // namespace

TrainingState starting_state(const std::optional<CheckpointDescription>& checkpoint, const Config& config,
                             const Manifest& manifest, const Validator& validator, std::int64_t workers,
                             Reporter& reporter) {
  TrainingState state = checkpoint ? checkpoint->state : TrainingState();
  state.settings = settings_of(config);
  if (workers > 1) state.settings[workers_setting] = std::to_string(workers);
  state.validation_identity = manifest.validation.source_checksum + manifest.validation.target_checksum;
  if (config.data.valid) state.validation_identity += tag_name(config.data.valid->tag);
  if (!config.automatic_keys.empty())
    state.settings[automatic_setting] = fmt::to_string(fmt::join(config.automatic_keys, " "));
  if (!checkpoint && !config.train.init_from.empty()) state.last_validated_step = -1;
  if (!checkpoint) return state;

  TrainingState stored = checkpoint->state;
  stored.settings.merge(
      settings_of(Config()));  // a key from after the checkpoint's release was at its default
  reporter.say(fmt::format("resuming from {}", checkpoint->model.folder.string()));
  if (const auto changes = describe_changes(stored, state.settings, config.origins))
    reporter.report(*changes);
  const bool has_new_text = stored.validation_identity != state.validation_identity;
  if (has_new_text) {
    reporter.report(
        Diagnostic::note("settings-changed",
                         "the validation pairs have changed, so the best model is measured again and "
                         "patience starts afresh"));
    state.validations.clear();
    state.initial.reset();
  }

  std::optional<Model> best = restore_best_model(config.run_folder(), *checkpoint, reporter);
  if (!best) return state;
  ModelInfo& info = best->description.info;
  const bool has_new_search = search_has_changed(stored.settings, state.settings);
  if (has_new_search) {
    info.search = config.translate;
    publish_model(config.run_folder(), info, best->description.tokenizers, best->weights);
  }
  if (has_new_text || has_new_search || !state.best || state.best->step != info.trained_steps) {
    state.best = measure_model(*best, config, validator, reporter);
  }
  return state;
}

}  // namespace verto
