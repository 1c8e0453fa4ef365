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
  if (train_plan.tuning.frozen.empty() || train_plan.checkpoint) return;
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
    return std::ranges::binary_search(train_plan.tuning.frozen, slot);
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
  } else if (base_model->model.info.added_pieces > 0 &&
             (is_frozen(table.encoder.embedding) || is_frozen(table.output))) {
    findings.add(Diagnostic::warning("frozen-untrained", "added languages and characters will not be learnt")
                     .at(config.origins.of("train.freeze"), "holds embeddings")
                     .at(config.train.init_from,
                         "gets " + format_count(base_model->model.info.added_pieces, "new piece"))
                     .fixed_by("leave the embeddings out of train.freeze; with train.lora_rank only their "
                               "new rows are trained"));
  }
}

// Rows for pieces that the base model never learnt: added ones, tags, or all those of a new tokenizer.
void count_new_rows(const model::ModelDescription& base, TrainPlan& train_plan) {
  const auto count = [&](const tokenizer::Tokenizer& old, const TokenizerChoice& choice, std::int64_t rows) {
    return choice.identity == old.identity() ? rows - old.size() + base.info.added_pieces : rows;
  };
  train_plan.tuning.new_source_rows =
      count(base.tokenizers.source, train_plan.data.source_tokenizer, train_plan.architecture.source_vocab);
  train_plan.tuning.new_target_rows =
      count(base.tokenizers.target, train_plan.data.target_tokenizer, train_plan.architecture.target_vocab);
}

void keep_adapters(TrainPlan& train_plan, Findings& findings) {
  const auto& [model, state] = *train_plan.checkpoint;
  model::Tuning& tuning = train_plan.tuning;
  const bool has_same_rank = tuning.lora_rank == model.tuning.lora_rank;
  if (has_same_rank && tuning.lora_rank == 0) return;
  if (has_same_rank && tuning.frozen == model.tuning.frozen) {
    tuning = model.tuning;
    return;
  }
  const std::string key = has_same_rank ? "train.freeze" : "train.lora_rank";
  const std::string stored = state.settings.contains(key) ? state.settings.at(key) : "";
  const std::string before = has_same_rank ? "[" + stored + "]" : std::to_string(model.tuning.lora_rank);
  findings.add(Diagnostic::error("adapters-changed", "a run that has begun cannot change its adapters")
                   .at(model.folder.string(), fmt::format("{} was {}", key, before))
                   .at(train_plan.config.origins.of(key), "is another")
                   .fixed_by("set it back to resume; or set run_dir to a new folder, with train.init_from to "
                             "keep the weights",
                             {fmt::format("{}={}", key, before)}));
}

void settle_adapters(TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  train_plan.tuning.lora_rank = config.train.lora_rank;
  if (train_plan.checkpoint) {
    keep_adapters(train_plan, findings);
    return;
  }
  if (config.train.lora_rank == 0) return;
  if (config.train.init_from.empty()) {
    findings.add(Diagnostic::error("adapters-need-model", "adapters need a trained model to adapt")
                     .at(config.origins.of("train.lora_rank"), fmt::format("is {}", config.train.lora_rank))
                     .at(config.origins.of("train.init_from"), "is unset")
                     .fixed_by("name a trained model in train.init_from, or set train.lora_rank to 0",
                               {"train.lora_rank=0"}));
  }
  if (!train_plan.base_model) return;
  count_new_rows(train_plan.base_model->model, train_plan);
  if (model::TensorTable(train_plan.architecture, train_plan.tuning).trained_parameters > 0) return;
  findings.add(
      Diagnostic::error("nothing-to-train", "every layer that could have an adapter is frozen")
          .at(config.origins.of("train.freeze"), fmt::format("is [{}]", fmt::join(config.train.freeze, ", ")))
          .fixed_by("leave a part out of train.freeze", {"train.freeze=[encoder]"}));
}

void check_direction(const Config& config, const model::ModelDescription& base, Findings& findings) {
  const auto is = [](const std::string& given, const std::string& known) {
    return !known.empty() && given == known;
  };
  const model::ModelInfo& info = base.info;
  if (info.source_language == info.target_language || !info.marks.empty()) return;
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

void settle_tuning(TrainPlan& train_plan, Findings& findings) {
  const Config& config = train_plan.config;
  if (!config.train.freeze.empty()) {
    findings.attempt([&] {
      const model::TensorTable table(train_plan.architecture);
      train_plan.tuning.frozen =
          model::frozen_tensors(table, config.train.freeze, config.origins.of("train.freeze"));
      check_frozen_are_trained(train_plan, table, findings);
    });
  }
  settle_adapters(train_plan, findings);
}

}  // namespace verto::pipeline
