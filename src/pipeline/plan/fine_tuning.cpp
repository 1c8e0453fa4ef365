#include "pipeline/plan/fine_tuning.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/text.h"
#include "model/freezing.h"
#include "model/tags.h"
#include "pipeline/config/keys.h"

namespace verto::pipeline {
namespace {

Diagnostic frozen_at_random(const Config& config) {
  return Diagnostic::warning("frozen-untrained", "some frozen weights are random, and will stay so")
      .at(config.origins.of("train.freeze"), "is set");
}

void check_frozen_are_trained(const TrainPlan& train_plan, const model::TensorTable& table,
                              Findings& findings) {
  const Config& config = train_plan.config;
  if (train_plan.frozen.empty() || train_plan.checkpoint) return;
  if (config.train.init_from.empty()) {
    findings.add(
        frozen_at_random(config)
            .at(config.origins.of("train.init_from"), "is unset")
            .fixed_by("name a trained model in train.init_from, or freeze nothing", {"train.freeze=[]"}));
    return;
  }
  const std::optional<BaseModel>& base_model = train_plan.base_model;
  if (!base_model) return;
  const auto is_frozen = [&](model::TensorSlot slot) {
    return std::ranges::binary_search(train_plan.frozen, slot);
  };
  const tokenizer::TokenizerPair& old = base_model->model.tokenizers;
  if ((is_frozen(table.encoder.embedding) &&
       train_plan.data.source_tokenizer.identity != old.source.identity()) ||
      ((is_frozen(table.decoder.embedding) || is_frozen(table.output)) &&
       train_plan.data.target_tokenizer.identity != old.target.identity())) {
    findings.add(frozen_at_random(config)
                     .at("the tokenizer", "is new, and pieces that " + config.train.init_from +
                                              " lacks start with random embeddings")
                     .fixed_by("leave the embeddings out of train.freeze, or remove the tokenizer section"));
  }
}

void check_direction(const Config& config, const model::ModelDescription& base, Findings& findings) {
  const auto is = [](const std::string& given, const std::string& known) {
    return !known.empty() && given == known;
  };
  const model::ModelInfo& info = base.info;
  if (info.source_language == info.target_language) return;
  if (!is(config.data.source_language, info.target_language) &&
      !is(config.data.target_language, info.source_language))
    return;
  findings.add(Diagnostic::warning("unlike-base-model", "the corpus goes the other way than the model")
                   .at(base.folder.string(),
                       fmt::format("translates {} to {}", info.source_language, info.target_language))
                   .at(config.origins.of("data.source_language"), "is " + quote(config.data.source_language))
                   .at(config.origins.of("data.target_language"), "is " + quote(config.data.target_language))
                   .fixed_by("start from a model of this direction, or swap the corpus's sides"));
}

void check_tags(const Config& config, const model::ModelDescription& base, Findings& findings) {
  if (!base.info.needs_tag) return;
  const auto keys = std::views::keys(base.info.tags);
  const std::vector<std::string> names(keys.begin(), keys.end());
  for (std::size_t index = 0; index < config.data.train.size(); ++index) {
    const std::string tag = model::tag_name(config.data.train[index].tag);
    if (base.info.tags.contains(tag)) continue;
    const std::optional<std::string> near = tag.empty() ? std::nullopt : nearest(tag, names);
    findings.add(
        Diagnostic::warning("unlike-base-model", "a corpus has none of the tags that the model knows")
            .at(base.folder.string(), fmt::format("takes one of the tags {}", fmt::join(names, ", ")))
            .at(config.origins.of(corpus_section(index) + ".tag"),
                tag.empty() ? "is not set" : "is " + quote(tag))
            .fixed_by(near ? fmt::format("did you mean {}?", *near)
                           : "set it to one of them; a tag written in the text is only text"));
  }
}

}  // namespace

void compare_with_base_model(const Config& config, const BaseModel& base_model, Findings& findings) {
  check_direction(config, base_model.model, findings);
  check_tags(config, base_model.model, findings);
}

void settle_freezing(TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  if (config.train.freeze.empty()) return;
  findings.attempt([&] {
    const model::TensorTable table(train_plan.architecture);
    train_plan.frozen = model::frozen_tensors(table, config.train.freeze, config.origins.of("train.freeze"));
    check_frozen_are_trained(train_plan, table, findings);
  });
}

}  // namespace verto::pipeline
