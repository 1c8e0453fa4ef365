#include "prepare/checkpoint_guard.h"

#include <fmt/format.h>

#include "base/text.h"
#include "prepare/changes.h"

namespace verto {
namespace {

std::string unused_run_dir(const Config& config) {
  const std::string stem = config.run_dir.substr(0, config.run_dir.find_last_not_of('/') + 1);
  std::error_code ignored;
  for (int number = 2;; ++number) {
    std::string name = fmt::format("{}-{}", stem, number);
    if (!std::filesystem::exists(name, ignored)) return name;
  }
}

Evidence other_tokenizer(const Config& config, const TokenizerChoice& choice) {
  if (choice.retrained_because) return *choice.retrained_because;
  return {config.origins.of(choice.key),
          fmt::format("{} is another, of {}", choice.file, format_count(choice.size.value_or(0), "piece"))};
}

}  // namespace

void guard_tokenizers(const Config& config, const Groundwork& work, Findings& findings) {
  if (!work.run.checkpoint) return;
  const ModelDescription& checkpoint = *work.run.checkpoint;
  const bool both_alike = checkpoint.tokenizers.is_joint() && work.tokenizers.is_joint();
  for (const bool is_source : {true, false}) {
    const TokenizerSide& side = work.tokenizers.sides[is_source ? 0 : 1];
    const Tokenizer& used = is_source ? checkpoint.tokenizers.source : checkpoint.tokenizers.target;
    if (side.choice.identity == used.identity() || (side.is_given && !side.tokenizer)) continue;
    const std::string name = both_alike ? "tokenizer" : is_source ? "source tokenizer" : "target tokenizer";
    const auto [origin, fact] = other_tokenizer(config, side.choice);
    findings.add(
        Diagnostic::error("tokenizer-changed", "the checkpoint was trained with another " + name)
            .at(checkpoint.folder.string(),
                fmt::format("its {} has {}", name, format_count(used.size(), "piece")))
            .at(origin, fact)
            .fixed_by("restore the tokenizer kept in that checkpoint, or set run_dir to a new folder; "
                      "train.init_from starts a new run from old weights, with their tokenizer",
                      {"run_dir=" + unused_run_dir(config)}));
  }
}

void guard_data(const Config& config, const Groundwork& work, const std::string& data_identity,
                Findings& findings) {
  if (!work.run.checkpoint) return;
  const ModelDescription& checkpoint = *work.run.checkpoint;
  if (checkpoint.info.data_identity == data_identity) return;
  Diagnostic refusal =
      Diagnostic::error("data-changed", "the checkpoint was trained on other data")
          .at(checkpoint.folder.string(), "can go on only with the same pairs in the same order");
  std::vector<Evidence> changes = find_changes(config, work).pairs;
  if (changes.empty()) {
    for (const Corpus& corpus : work.corpora.train) {
      changes.push_back({corpus.names.files(), "with this config's filters, these give other pairs"});
    }
  }
  refusal.evidence.insert(refusal.evidence.end(), changes.begin(), changes.end());
  findings.add(refusal.fixed_by(
      "undo the change; or, to go on from these weights with the new data, set run_dir to a new folder and "
      "train.init_from to that checkpoint",
      {"run_dir=" + unused_run_dir(config), "train.init_from=" + checkpoint.folder.string()}));
}

}  // namespace verto
