#include "training/recovery.h"

#include <fmt/format.h>

#include <set>

#include "common/findings.h"
#include "common/safe_write.h"

namespace verto::training {

void publish_model(const RunFolder& run, const model::ModelInfo& info,
                   const tokenizer::TokenizerPair& tokenizers, const model::WeightStream& weights) {
  StagedFolder staged(run.model());
  model::write_model(staged.path(), info, tokenizers, model::TensorTable(info.architecture).tensors, weights);
  staged.commit();
}

std::optional<model::Model> restore_best_model(const RunFolder& run, const CheckpointDescription& resumed,
                                               Reporter& reporter) {
  const auto load_if_sound = [](const std::filesystem::path& folder) {
    std::optional<model::Model> model;
    Findings().attempt([&] { model = model::load_model(folder); });
    return model;
  };
  const std::optional<ValidationResult>& best = resumed.state.best;
  std::optional<model::Model> published = load_if_sound(run.model());
  if (!best || (published && published->description.info.trained_steps >= best->step)) return published;

  std::optional<model::Model> model = load_if_sound(checkpoint_folder(run, best->step));
  if (!model) {
    reporter.report(
        Diagnostic::warning("best-model-lost", fmt::format("the best model, of step {}, is lost", best->step))
            .at(run.model().string(), "is missing, damaged or older")
            .at(checkpoint_folder(run, best->step).string(), "is missing or damaged")
            .fixed_by("restore either from a copy; until then, weights that survive stand in for it"));
    if (published) return published;
    model = model::load_model(resumed.model.folder);
  }
  publish_model(run, model->description.info, model->description.tokenizers, model->stream());
  reporter.say(fmt::format("restored {} from {}", run.model().string(), model->description.folder.string()));
  return model;
}

std::optional<Diagnostic> describe_changes(const TrainingState& resumed,
                                           const std::map<std::string, std::string>& settings,
                                           const Origins& origins) {
  std::set<std::string> keys;
  for (const auto* side : {&resumed.settings, &settings}) {
    for (const auto& [key, value] : *side) {
      // The data and the tokenizers are compared by content, and may move.
      if (key.starts_with("train.") || key.starts_with("model.") || key.starts_with("translate."))
        keys.insert(key);
    }
  }
  const auto value_in = [](const std::map<std::string, std::string>& values, const std::string& key) {
    const auto found = values.find(key);
    return found == values.end() ? "unset" : found->second;
  };
  Diagnostic note = Diagnostic::note("settings-changed",
                                     fmt::format("these settings change from step {} on", resumed.step + 1));
  for (const std::string& key : keys) {
    const std::string before = value_in(resumed.settings, key);
    const std::string after = value_in(settings, key);
    if (before != after) note = note.at(origins.of(key), fmt::format("was {}, is now {}", before, after));
  }
  if (workers_in(resumed.settings) != workers_in(settings)) {
    note = note.at("workers",
                   fmt::format("were {}, are now {}", workers_in(resumed.settings), workers_in(settings)));
  }
  return note.evidence.empty() ? std::nullopt : std::optional(note);
}

}  // namespace verto::training
