#include "pipeline/plan/tagging.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "data/filters/drops.h"
#include "model/tags.h"
#include "pipeline/config/keys.h"

namespace verto::pipeline {
namespace {

std::string tag_key(std::size_t corpus) {
  return corpus_section(corpus) + ".tag";
}

bool check_tag_name(const Config& config, std::size_t corpus, Findings& findings) {
  const std::string& given = config.data.train[corpus].tag;
  const std::string name = model::tag_name(given);
  if (name == printable(name) && !is_blank(name) && name.find_first_of(" \t<>") == std::string::npos)
    return true;
  findings.add(Diagnostic::error("bad-value", tag_key(corpus) + " must be one word, without < or >")
                   .at(config.origins.of(tag_key(corpus)), "is " + quote(given))
                   .fixed_by("give a name such as de, medical or back-translated"));
  return false;
}

bool has_one_tagging(const data::DataOptions& data) {
  return std::ranges::all_of(data.train, [&](const data::CorpusOptions& corpus) {
    return model::tag_name(corpus.tag) == model::tag_name(data.train.front().tag);
  });
}

// If it names none, a set has the tag that all of training has.
std::string tag_of(const std::optional<data::CorpusOptions>& given, const data::DataOptions& data) {
  const std::string own = given ? given->tag : "";
  return own.empty() && !data.train.empty() && has_one_tagging(data) ? data.train.front().tag : own;
}

void check_tags_of(const TrainPlan& train_plan, const std::string& key,
                   const std::optional<data::CorpusOptions>& given, bool lost_held_out_pairs,
                   Findings& findings) {
  const Config& config = train_plan.config;
  if (given) {
    model::ModelInfo info;
    describe_tags(train_plan, info);
    findings.attempt(
        [&] { model::choose_tag(info, tag_of(given, config.data), config.origins.of(key + ".tag")); });
  } else if (lost_held_out_pairs && !has_one_tagging(config.data)) {
    findings.add(
        Diagnostic::error("tag-needed", "the tags of the held-out pairs cannot be told")
            .at(config.origins.of(key), "is no corpus, and some held-out pairs are empty or too long")
            .fixed_by(fmt::format("give {} a corpus, with a tag", key)));
  }
}

std::vector<std::string> tags_of(const std::optional<data::CorpusOptions>& given, std::int64_t pairs,
                                 data::DropReason held, const data::DataOptions& data,
                                 const data::DataStats& stats) {
  std::vector<std::string> tags;
  if (given || has_one_tagging(data)) {
    tags.assign(pairs, tag_of(given, data));
    return tags;
  }
  for (std::size_t index = 0; index < data.train.size(); ++index) {
    const auto& left_out = stats.corpora[index].left_out;
    const auto held_out = left_out.find(std::string(to_string(held)));
    if (held_out != left_out.end()) tags.insert(tags.end(), held_out->second, data.train[index].tag);
  }
  return tags;
}

}  // namespace

void reserve_tags(TrainPlan& train_plan, const std::optional<BaseModel>& base_model, Findings& findings) {
  model::Architecture& architecture = train_plan.architecture;
  std::int64_t reserved = 0;
  if (base_model &&
      base_model->model.tokenizers.source.identity() == train_plan.data.source_tokenizer.identity) {
    train_plan.tags = base_model->model.info.tags;
    reserved = std::ssize(base_model->model.tokenizers.source.reserved());
  }
  const std::vector<data::CorpusOptions>& corpora = train_plan.config.data.train;
  for (std::size_t index = 0; index < corpora.size(); ++index) {
    if (corpora[index].tag.empty() || !check_tag_name(train_plan.config, index, findings)) continue;
    const auto id = static_cast<TokenId>(architecture.source_vocab + reserved);
    if (train_plan.tags.emplace(model::tag_name(corpora[index].tag), id).second) ++reserved;
  }
  architecture.source_vocab += reserved;
  if (train_plan.data.shares_ids) architecture.target_vocab += reserved;
}

void keep_tags(TrainPlan& train_plan, Findings& findings) {
  const auto& [model, state] = *train_plan.checkpoint;
  train_plan.tags = model.info.tags;
  const auto add_reserved = [](const tokenizer::Tokenizer& kept, std::int64_t& vocab) {
    if (vocab + std::ssize(kept.reserved()) == kept.size()) vocab = kept.size();
  };
  add_reserved(model.tokenizers.source, train_plan.architecture.source_vocab);
  add_reserved(model.tokenizers.target, train_plan.architecture.target_vocab);

  const Config& config = train_plan.config;
  const auto shown = [](const std::string& tag) { return tag.empty() ? "unset" : quote(tag); };
  for (std::size_t index = 0; index < config.data.train.size(); ++index) {
    const std::string key = tag_key(index);
    const std::string before = state.settings.contains(key) ? state.settings.at(key) : "";
    const std::string& now = config.data.train[index].tag;
    if (model::tag_name(before) == model::tag_name(now)) continue;
    findings.add(
        Diagnostic::error("tag-changed", "a run that has begun cannot change a corpus's tag")
            .at(model.folder.string(), fmt::format("{} was {}", key, shown(before)))
            .at(config.origins.of(key), "is " + shown(now))
            .fixed_by("set it back to resume; or set run_dir to a new folder, with train.init_from to keep "
                      "the weights",
                      {fmt::format("{}={}", key, before)}));
  }
}

void check_validation_tags(const TrainPlan& train_plan, Findings& findings) {
  const data::DataOptions& data = train_plan.config.data;
  const data::DataStats stats = train_plan.data.stats.value_or(data::DataStats());
  check_tags_of(train_plan, "data.valid", data.valid, stats.valid_pairs != stats.held_out, findings);
  check_tags_of(train_plan, "data.test", data.test, stats.test_pairs != stats.held_for_test, findings);
}

void describe_tags(const TrainPlan& train_plan, model::ModelInfo& info) {
  info.tags = train_plan.tags;
  info.needs_tag =
      std::ranges::none_of(train_plan.config.data.train, &std::string::empty, &data::CorpusOptions::tag);
}

std::vector<std::string> validation_tags(const data::DataOptions& data, const data::DataStats& stats) {
  return tags_of(data.valid, stats.valid_pairs, data::DropReason::held_out, data, stats);
}

std::vector<std::string> test_tags(const data::DataOptions& data, const data::DataStats& stats) {
  return tags_of(data.test, stats.test_pairs, data::DropReason::held_for_test, data, stats);
}

}  // namespace verto::pipeline
