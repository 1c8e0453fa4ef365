#include "pipeline/plan/resume_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/disagreement.h"
#include "pipeline/plan/run_folder_checks.h"
#include "tokenizer/tokenizer_files.h"

namespace verto::pipeline {
namespace {

class CheckpointComparison {
 public:
  CheckpointComparison(const training::CheckpointDescription& checkpoint, const Config& config,
                       Findings& findings)
      : checkpoint_(checkpoint),
        folder_(checkpoint.model.folder.string()),
        config_(config),
        findings_(findings) {}

  // `size` is the disagreement on this side's vocabulary, if there is one.
  void compare_tokenizer(std::string_view side, const tokenizer::Tokenizer& kept,
                         const TokenizerChoice& choice, const model::Disagreement* size) {
    const std::optional<Evidence>& retrained = choice.retrained_because;
    // A size that only follows from another changed setting is not the cause.
    if (size != nullptr && (!retrained || retrained->origin == config_.origins.of(choice.key))) {
      refuse_size(side, *size, choice);
    } else if (retrained) {
      refuse_pieces(side, kept, *retrained);
    } else if (!choice.identity.empty() && choice.identity != kept.identity()) {
      refuse_pieces(side, kept,
                    {config_.origins.of(choice.key),
                     fmt::format("{} has as many, but other pieces, scores or normalization", choice.file)});
    }
  }

  void compare_key(const model::Disagreement& disagreement) {
    const std::string key = "model." + disagreement.key;
    findings_.add(
        Diagnostic::error("architecture-mismatch",
                          fmt::format("the checkpoint was trained with another {}", key))
            .at(folder_, disagreement.fact)
            .at(config_.origins.of(key), "is " + disagreement.expected)
            .fixed_by(
                fmt::format("set {} back to {} to resume, or set run_dir to a new folder to start afresh",
                            key, disagreement.found),
                {fmt::format("{}={}", key, disagreement.found)}));
  }

  // A position in the data counts places in an order that these settings decide.
  void compare_order() {
    for (const auto& [key, value] : settings_of(config_)) {
      const bool decides_order =
          key == "seed" || (key.starts_with("data.train[") && key.ends_with(".repeat"));
      const auto stored = checkpoint_.state.settings.find(key);
      if (!decides_order || stored == checkpoint_.state.settings.end() || stored->second == value) continue;
      findings_.add(
          Diagnostic::error("order-changed",
                            fmt::format("a new {} would reorder the pairs of a run that has begun", key))
              .at(folder_, fmt::format("{} was {}", key, stored->second))
              .at(config_.origins.of(key), "is " + value)
              .fixed_by("set it back to resume; or set run_dir to a new folder, with train.init_from to keep "
                        "the weights",
                        {fmt::format("{}={}", key, stored->second)}));
    }
  }

  // Muon keeps no mean of squared gradients for AdamW to go on from.
  void compare_optimizer() {
    const std::string key = "train.optimizer";
    const auto stored = checkpoint_.state.settings.find(key);
    const std::string before = stored == checkpoint_.state.settings.end() ? "adamw" : stored->second;
    const std::string now = name_of(config_.train.optimizer, training::optimizer_choices());
    if (before == now) return;
    findings_.add(Diagnostic::error("optimizer-changed", "a run that has begun keeps its optimizer")
                      .at(folder_, fmt::format("{} was {}", key, before))
                      .at(config_.origins.of(key), "is " + now)
                      .fixed_by("set it back to resume; or set run_dir to a new folder, with train.init_from "
                                "to keep the weights",
                                {fmt::format("{}={}", key, before)}));
  }

 private:
  void refuse_size(std::string_view side, const model::Disagreement& size, const TokenizerChoice& choice) {
    const std::string fact = choice.file.empty()
                                 ? fmt::format("means a new tokenizer of {} pieces", size.expected)
                                 : fmt::format("{} has {} pieces", choice.file, size.expected);
    findings_.add(
        Diagnostic::error("vocab-mismatch",
                          fmt::format("the checkpoint was trained with another {} vocabulary", side))
            .at(folder_, size.fact)
            .at(config_.origins.of(choice.key), fact)
            .fixed_by(fmt::format("set run_dir to a new folder to start afresh, or restore the "
                                  "tokenizer kept in that checkpoint, {}",
                                  kept_file(side)),
                      {fresh_run_setting(config_)}));
  }

  void refuse_pieces(std::string_view side, const tokenizer::Tokenizer& kept, const Evidence& other) {
    findings_.add(
        Diagnostic::error("tokenizer-mismatch",
                          fmt::format("the checkpoint was trained with another {} tokenizer", side))
            .at(folder_, fmt::format("{} has {} pieces", kept_file(side), kept.size()))
            .at(other.origin, other.fact)
            .fixed_by("restore the tokenizer kept in that checkpoint; or set run_dir to a new folder and "
                      "train.init_from to the checkpoint, to start a new run from its weights",
                      {fresh_run_setting(config_), "train.init_from=" + folder_}));
  }

  [[nodiscard]] std::string kept_file(std::string_view side) const {
    const tokenizer::TokenizerFileNames names =
        tokenizer::tokenizer_file_names(checkpoint_.model.tokenizers.is_joint());
    return side == "source" ? names.source : names.target;
  }

  const training::CheckpointDescription& checkpoint_;
  std::string folder_;
  const Config& config_;
  Findings& findings_;
};

}  // namespace

void check_resume_point(const RunState& run, Findings& findings) {
  if (!run.checkpoint && training::list_checkpoints(run.config.run_folder()).empty())
    check_fresh_start(run.config, findings);
  Diagnostic refusal = Diagnostic::error("damaged-checkpoint", "every checkpoint of the run is damaged");
  for (const auto& [folder, damage] : run.damaged_checkpoints) {
    const std::vector<Evidence> evidence =
        damage.evidence.empty() ? std::vector<Evidence>{{folder.string(), damage.message}} : damage.evidence;
    if (!run.checkpoint) {
      refusal.evidence.insert(refusal.evidence.end(), evidence.begin(), evidence.end());
      continue;
    }
    Diagnostic warning = Diagnostic::warning(
        "damaged-checkpoint", fmt::format("{} is damaged, so the run goes on from step {}", folder.string(),
                                          run.checkpoint->state.step));
    warning.evidence = evidence;
    findings.add(warning.fixed_by(
        "nothing: training repeats the lost steps, and renames the folder to damaged-step-N"));
  }
  if (refusal.evidence.empty()) return;
  findings.add(refusal.fixed_by(
      "restore one from a copy; or set run_dir to a new folder, with train.init_from to go on from this "
      "run's best model",
      {fresh_run_setting(run.config)}));
}

void compare_with_checkpoint(const training::CheckpointDescription& checkpoint, const Config& config,
                             const model::Architecture& wanted, const DataSummary& data, Findings& findings) {
  CheckpointComparison comparison(checkpoint, config, findings);
  const auto disagreements = model::compare_architectures(checkpoint.model.info.architecture, wanted);
  for (const model::Disagreement& disagreement : disagreements) {
    if (!disagreement.is_vocabulary()) comparison.compare_key(disagreement);
  }
  const auto about = [&](std::string_view key) {
    const auto found = std::ranges::find(disagreements, key, &model::Disagreement::key);
    return found == disagreements.end() ? nullptr : &*found;
  };
  const tokenizer::TokenizerPair& kept = checkpoint.model.tokenizers;
  if (kept.is_joint() && data.is_joint && data.source_tokenizer.key == data.target_tokenizer.key) {
    comparison.compare_tokenizer("joint", kept.target, data.target_tokenizer, about("target_vocab"));
  } else {
    comparison.compare_tokenizer("source", kept.source, data.source_tokenizer, about("source_vocab"));
    comparison.compare_tokenizer("target", kept.target, data.target_tokenizer, about("target_vocab"));
  }
  comparison.compare_order();
  comparison.compare_optimizer();
}

}  // namespace verto::pipeline
