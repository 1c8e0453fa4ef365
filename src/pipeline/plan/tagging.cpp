#include "pipeline/plan/tagging.h"

#include <fmt/format.h>

#include "common/text.h"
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

}  // namespace

void reserve_tags(TrainPlan& train_plan, const std::optional<BaseModel>& base_model, Findings& findings) {
  model::Architecture& architecture = train_plan.architecture;
  std::int64_t reserved = 0;
  if (base_model &&
      base_model->model.tokenizers.source.identity() == train_plan.data.source_tokenizer.identity) {
    train_plan.tags = base_model->model.info.tags;
    if (base_model->model.tokenizers.target.identity() == train_plan.data.target_tokenizer.identity)
      train_plan.marks = base_model->model.info.marks;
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
  train_plan.marks = model.info.marks;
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

}  // namespace verto::pipeline
