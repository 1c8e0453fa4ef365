#include "pipeline/plan/method_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/plan/resolve.h"
#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {
namespace {

// OpenNMT-py's key of this name weighs the new value, and is usually 1e-4.
void check_average(const Config& config, Findings& findings) {
  const double decay = config.train.average_decay;
  if (decay == 0 || decay >= 0.1) return;
  const double meant = std::min(1 - decay, 0.99999);
  findings.add(
      Diagnostic::warning("average-too-short", "the moving average would follow the last step alone")
          .at(config.origins.of("train.average_decay"), fmt::format("is {}", decay))
          .fixed_by(
              fmt::format("it weighs the old average, unlike OpenNMT-py's key: set it to {:.6g}", meant),
              {fmt::format("train.average_decay={:.6g}", meant)}));
}

void check_consistency(const Config& config, Findings& findings) {
  const model::ModelOptions& model = config.model;
  const bool has_dropout = model.dropout > 0 || model.attention_dropout > 0 || model.activation_dropout > 0;
  if (config.train.consistency == 0 || has_dropout) return;
  findings.add(Diagnostic::error("consistency-needs-dropout",
                                 "without dropout, the two passes of the consistency loss would be the same")
                   .at(config.origins.of("train.consistency"), fmt::format("is {}", config.train.consistency))
                   .at(config.origins.of("model.dropout"), "is 0")
                   .fixed_by("raise model.dropout, or set train.consistency to 0", {"model.dropout=0.1"}));
}

void check_both_directions(const TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  if (config.train.both_directions > 0 && config.source_marks + config.target_marks > 0) {
    findings.add(
        Diagnostic::error("conflicting-keys",
                          "pairs cannot be reversed unannounced for a model that is told its languages")
            .at(config.origins.of("train.both_directions"),
                fmt::format("is {}", config.train.both_directions))
            .at(config.origins.of("train.init_from"), "marks each pair's languages")
            .fixed_by("set it to 0; list the corpus a second time, with its sides and languages exchanged",
                      {"train.both_directions=0"}));
  }
  if (config.train.both_directions == 0 || train_plan.data.is_joint) return;
  const std::string key = config.inherits_tokenizers              ? "train.init_from"
                          : config.tokenizer.source_model.empty() ? "tokenizer.joint"
                                                                  : "tokenizer.source_model";
  findings.add(
      Diagnostic::error("directions-need-joint",
                        "pairs cannot be reversed, as the languages' tokenizers differ")
          .at(config.origins.of("train.both_directions"), fmt::format("is {}", config.train.both_directions))
          .at(config.origins.of(key), "gives each language its own")
          .fixed_by("use one joint tokenizer, or set train.both_directions to 0",
                    {"train.both_directions=0"}));
}

void check_sampling(const TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  if (config.train.subword_sampling == 0) return;
  for (const TokenizerChoice& side : {train_plan.data.source_tokenizer, train_plan.data.target_tokenizer}) {
    if (side.key.empty()) continue;  // the data was not looked at
    const bool has_scores = side.is_given ? !side.tokenizer || side.tokenizer->algorithm() == "unigram"
                                          : config.tokenizer.type == tokenizer::TokenizerType::unigram;
    if (has_scores) continue;
    findings.add(
        Diagnostic::error("sampling-needs-unigram", "only a unigram tokenizer gives splits to sample from")
            .at(config.origins.of("train.subword_sampling"),
                fmt::format("is {}", config.train.subword_sampling))
            .at(config.origins.of(side.is_given ? side.key : "tokenizer.type"),
                side.is_given ? fmt::format("{} is of type {}", side.file, side.tokenizer->algorithm())
                              : "is bpe")
            .fixed_by("use a unigram tokenizer, or set train.subword_sampling to 0",
                      {side.is_given || train_plan.checkpoint ? "train.subword_sampling=0"
                                                              : "tokenizer.type=unigram"}));
  }
}

}  // namespace

void check_methods(const TrainPlan& train_plan, Findings& findings) {
  check_average(train_plan.config, findings);
  check_consistency(train_plan.config, findings);
  check_both_directions(train_plan, findings);
  check_sampling(train_plan, findings);
}

void check_first_phase(const Config& config, const RunLength& length, Findings& findings) {
  if (!length.epochs || config.train.both_directions < *length.epochs) return;
  const double half = to_two_digits(*length.epochs / 2);
  findings.add(
      Diagnostic::warning("first-phase-too-long",
                          "the run ends before it trains on the wanted direction alone")
          .at(config.origins.of("train.both_directions"), fmt::format("is {}", config.train.both_directions))
          .at("the run", fmt::format("ends at epoch {:.4g}", *length.epochs))
          .fixed_by(fmt::format("lower it to {}, or train for longer", half),
                    {fmt::format("train.both_directions={}", half)}));
}

}  // namespace verto::pipeline
