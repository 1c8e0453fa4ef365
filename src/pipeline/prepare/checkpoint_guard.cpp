#include "pipeline/prepare/checkpoint_guard.h"

#include <fmt/format.h>

#include "pipeline/prepare/changes.h"

namespace verto::pipeline {
namespace {

Evidence other_tokenizer(const Config& config, const TokenizerChoice& choice) {
  if (choice.retrained_because) return *choice.retrained_because;
  return {config.origins.of(choice.key),
          fmt::format("{} is another tokenizer, of {} pieces", choice.file, choice.size.value_or(0))};
}

}  // namespace

void guard_tokenizers(const Config& config, const DataPlan& plan, Findings& findings) {
  if (!plan.run.checkpoint) return;
  const model::ModelDescription& checkpoint = plan.run.checkpoint->model;

  for (const bool is_source : {true, false}) {
    const TokenizerChoice& side = plan.tokenizers.sides[is_source ? 0 : 1];
    const tokenizer::Tokenizer& used =
        is_source ? checkpoint.tokenizers.source : checkpoint.tokenizers.target;
    if (side.identity == used.identity() || (side.is_given && !side.tokenizer)) continue;
    const char* name = is_source ? "source" : "target";
    const bool has_other_size = side.size && side.size != used.size();
    const Diagnostic refusal =
        has_other_size
            ? Diagnostic::error("vocab-mismatch",
                                fmt::format("the checkpoint was trained with another {} vocabulary", name))
            : Diagnostic::error("tokenizer-mismatch",
                                fmt::format("the checkpoint was trained with another {} tokenizer", name));
    const auto [origin, fact] = other_tokenizer(config, side);
    findings.add(
        refusal
            .at(checkpoint.folder.string(), fmt::format("its {} embedding has [vocab={}]", name, used.size()))
            .at(origin, fact)
            .fixed_by("restore the tokenizer kept in that checkpoint, or set run_dir to a new folder, "
                      "with train.init_from to start from the checkpoint's weights",
                      {fresh_run_setting(config)}));
  }
}

void guard_data(const Config& config, const DataPlan& plan, const std::string& data_identity,
                Findings& findings) {
  if (!plan.run.checkpoint) return;
  const model::ModelDescription& checkpoint = plan.run.checkpoint->model;
  if (checkpoint.info.data_identity == data_identity) return;
  Diagnostic refusal =
      Diagnostic::error("data-changed", "the checkpoint was trained on other data")
          .at(checkpoint.folder.string(), "can go on only with the same pairs in the same order");
  std::vector<Evidence> changes = find_changes(config, plan).pairs;
  if (changes.empty()) {
    for (const Corpus& corpus : plan.corpora.train) {
      changes.push_back({corpus.names.files(), "with this config's filters, these give other pairs"});
    }
  }
  refusal.evidence.insert(refusal.evidence.end(), changes.begin(), changes.end());
  findings.add(refusal.fixed_by(
      "undo the change; or, to go on from these weights with the new data, set run_dir to a new folder and "
      "train.init_from to that checkpoint",
      {fresh_run_setting(config), "train.init_from=" + checkpoint.folder.string()}));
}

}  // namespace verto::pipeline
