#include "diagnose/resume_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "bundle/disagreement.h"
#include "diagnose/run_folder_checks.h"
#include "tokenizer/tokenizer_files.h"

namespace verto {
namespace {

Diagnostic with_causes(Diagnostic diagnostic, const Findings& damage) {
  for (const Diagnostic& cause : damage.all()) {
    if (cause.evidence.empty()) diagnostic.evidence.push_back({cause.code, cause.message});
    diagnostic.evidence.insert(diagnostic.evidence.end(), cause.evidence.begin(), cause.evidence.end());
  }
  return diagnostic;
}

class CheckpointComparison {
 public:
  CheckpointComparison(const CheckpointDescription& checkpoint, const Config& config, Findings& findings)
      : checkpoint_(checkpoint),
        folder_(checkpoint.model.folder.string()),
        config_(config),
        findings_(findings) {}

  void compare_size(std::string_view side, const Disagreement& disagreement, const TokenizerChoice& choice) {
    const std::string fact = choice.file.empty()
                                 ? fmt::format("means a new tokenizer of {} pieces", disagreement.expected)
                                 : fmt::format("{} has {} pieces", choice.file, disagreement.expected);
    findings_.add(
        Diagnostic::error("vocab-mismatch",
                          fmt::format("the checkpoint was trained with another {} vocabulary", side))
            .at(folder_, disagreement.fact)
            .at(config_.origins.of(choice.key), fact)
            .fixed_by(fmt::format("set run_dir to a new folder to start afresh, or restore the "
                                  "tokenizer kept in that checkpoint, {}",
                                  kept_file(side)),
                      {fresh_run_setting(config_)}));
  }

  void compare_pieces(std::string_view side, const Tokenizer& kept, const TokenizerChoice& choice) {
    const bool differs = !choice.identity.empty() && choice.identity != kept.identity();
    if (!differs && !choice.retrained_because) return;
    const Evidence other = choice.retrained_because.value_or(
        Evidence{config_.origins.of(choice.key),
                 fmt::format("{} has as many, but other pieces, scores or normalization", choice.file)});
    findings_.add(
        Diagnostic::error("tokenizer-mismatch",
                          fmt::format("the checkpoint was trained with another {} tokenizer", side))
            .at(folder_, fmt::format("{} has {} pieces", kept_file(side), kept.size()))
            .at(other.origin, other.fact)
            .fixed_by("restore the tokenizer kept in that checkpoint; or set run_dir to a new folder and "
                      "train.init_from to the checkpoint, to start a new run from its weights",
                      {fresh_run_setting(config_), "train.init_from=" + folder_}));
  }

  void compare_key(const Disagreement& disagreement) {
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

 private:
  [[nodiscard]] std::string kept_file(std::string_view side) const {
    const TokenizerFileNames names = tokenizer_file_names(checkpoint_.model.tokenizers.is_joint());
    return side == "source" ? names.source : names.target;
  }

  const CheckpointDescription& checkpoint_;
  std::string folder_;
  const Config& config_;
  Findings& findings_;
};

}  // namespace

std::optional<CheckpointDescription> find_resume_point(const Config& config, Findings& findings) {
  std::optional<CheckpointDescription> checkpoint;
  Findings damage;
  for (const auto& folder : list_checkpoints(config.run_folder())) {
    if (damage.attempt([&] { checkpoint = describe_checkpoint(folder); })) break;
    // A later release's checkpoint is sound, and going back behind it would lose its steps.
    if (damage.all().back().code != "newer-format") continue;
    findings.add(damage.all().back());
    return std::nullopt;
  }
  if (damage.all().empty()) {
    if (!checkpoint) check_fresh_start(config, findings);
  } else if (checkpoint) {
    findings.add(with_causes(Diagnostic::warning("damaged-checkpoint",
                                                 fmt::format("the newest checkpoint is damaged, so the run "
                                                             "resumes from {}",
                                                             checkpoint->model.folder.string())),
                             damage)
                     .fixed_by("nothing is needed: the steps since then are trained again"));
  } else {
    findings.add(
        with_causes(Diagnostic::error("damaged-checkpoint", "every checkpoint of the run is damaged"), damage)
            .fixed_by(
                "restore one from a copy; or set run_dir to a new folder, with train.init_from to go on "
                "from this run's best model",
                {fresh_run_setting(config)}));
  }
  return checkpoint;
}

void compare_with_checkpoint(const CheckpointDescription& checkpoint, const Config& config,
                             const Architecture& wanted, const DataAssessment& data, Findings& findings) {
  CheckpointComparison comparison(checkpoint, config, findings);
  const Architecture& stored = checkpoint.model.info.architecture;
  for (const Disagreement& disagreement : compare_architectures(stored, wanted)) {
    if (disagreement.key == "source_vocab") {
      comparison.compare_size("source", disagreement, data.source_tokenizer);
    } else if (disagreement.key == "target_vocab") {
      comparison.compare_size("target", disagreement, data.target_tokenizer);
    } else {
      comparison.compare_key(disagreement);
    }
  }
  const TokenizerPair& kept = checkpoint.model.tokenizers;
  if (stored.source_vocab == wanted.source_vocab) {
    comparison.compare_pieces("source", kept.source, data.source_tokenizer);
  }
  if (stored.target_vocab == wanted.target_vocab) {
    comparison.compare_pieces("target", kept.target, data.target_tokenizer);
  }
  comparison.compare_order();
}

}  // namespace verto
