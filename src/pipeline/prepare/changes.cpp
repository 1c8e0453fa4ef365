#include "pipeline/prepare/changes.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"

namespace verto::pipeline {
namespace {

constexpr const char* shard_pairs_key = "data.shard_pairs";

void compare_settings(const Config& config, const data::Manifest& manifest, Changes& changes) {
  for (const auto& [key, value] : shard_settings(config)) {
    const auto before = manifest.settings.find(key);
    const std::string earlier = before == manifest.settings.end() ? "none" : before->second;
    if (earlier == value) continue;
    (key == shard_pairs_key ? changes.layout : changes.pairs)
        .push_back(
            {config.origins.of(key), fmt::format("is {}, but the shards were made with {}", value, earlier)});
  }
}

// A corpus that has not been read counts as no change here: callers also ask whether all are known.
void compare_text(const Corpus& corpus, const data::CorpusRecord& before, std::vector<Evidence>& changes) {
  if (!corpus.is_known() || corpus.record.text_identity == before.text_identity) return;
  const auto same_path = [](const data::FileStamp& a, const data::FileStamp& b) { return a.path == b.path; };
  const bool is_same_place = std::ranges::equal(corpus.record.files, before.files, same_path);
  changes.push_back(
      {corpus.names.files(),
       is_same_place || before.files.empty()
           ? fmt::format("the pairs of {} have changed since the shards were made", corpus.names.key)
           : fmt::format("the pairs of {} are not those of {}, which the shards were made from",
                         corpus.names.key, before.files.front().path)});
}

void compare_corpora(const Config& config, const Corpora& corpora, const data::Manifest& manifest,
                     Changes& changes) {
  if (corpora.train.size() != manifest.train.size()) {
    changes.pairs.push_back(
        {config.origins.of("data.train"), fmt::format("lists {}, but the shards were made from {}",
                                                      corpora.train.size(), manifest.train.size())});
  } else {
    for (std::size_t index = 0; index < corpora.train.size(); ++index) {
      compare_text(corpora.train[index], manifest.train[index], changes.pairs);
    }
  }
  if (corpora.valid.size() == manifest.valid.size()) {
    for (std::size_t index = 0; index < corpora.valid.size(); ++index)
      compare_text(corpora.valid[index], manifest.valid[index], changes.validation);
  } else if (corpora.valid.empty() || manifest.valid.empty()) {
    changes.pairs.push_back({config.origins.of("data.valid"),
                             manifest.valid.empty()
                                 ? "is set, but the shards lack pairs that were held out for validation"
                                 : "is unset, so some of the shards' pairs must be held out"});
  } else {
    changes.validation.push_back(
        {config.origins.of("data.valid"),
         fmt::format("lists {}, where it had {}", format_count(std::ssize(corpora.valid), "set"),
                     manifest.valid.size())});
  }
  if (corpora.test && manifest.test) {
    compare_text(*corpora.test, *manifest.test, changes.validation);
  } else if (corpora.test || manifest.test) {
    changes.validation.push_back(
        {config.origins.of("data.test"), corpora.test ? "is a new corpus" : "is no longer a corpus"});
  }
}

void compare_tokenizer(const Config& config, const TokenizerChoice& side, const data::TokenizerStamp& before,
                       std::vector<Evidence>& changes) {
  const TokenizerChoice& choice = side;
  if (choice.identity == before.identity || (side.is_given && !side.tokenizer)) return;
  Evidence change{config.run_folder().tokenizer().string(), "the tokenizer is made anew"};
  if (choice.retrained_because) {
    change = *choice.retrained_because;
  } else if (!choice.file.empty()) {
    change = {config.origins.of(choice.key),
              fmt::format("{} ({}) is not the tokenizer that the shards were made with ({})", choice.file,
                          format_count(side.tokenizer->size(), "piece"), format_count(before.size, "piece"))};
  }
  if (changes.empty() || changes.back().fact != change.fact) changes.push_back(std::move(change));
}

}  // namespace

std::map<std::string, std::string> shard_settings(const Config& config) {
  const data::DataOptions& data = config.data;
  return {{"data.max_length", fmt::to_string(data.max_length)},
          {"data.max_length_ratio", fmt::to_string(data.max_length_ratio)},
          {"data.drop_duplicates", fmt::to_string(data.drop_duplicates)},
          {"data.test", data.test_pairs ? fmt::to_string(*data.test_pairs) : "none"},
          {shard_pairs_key, fmt::to_string(data.shard_pairs)}};
}

std::vector<Evidence> Changes::all() const {
  std::vector<Evidence> list = pairs;
  list.insert(list.end(), layout.begin(), layout.end());
  list.insert(list.end(), validation.begin(), validation.end());
  return list;
}

Changes find_changes(const Config& config, const DataPlan& plan) {
  Changes changes;
  if (!plan.run.manifest) return changes;
  const data::Manifest& manifest = *plan.run.manifest;
  if (manifest.preparation != plan.corpora.preparation)
    changes.pairs.push_back(
        {config.run_folder().shards().string(), "was prepared by the rules of another release"});
  if (plan.survey && plan.survey->exclusions.overlap != manifest.overlap)
    changes.pairs.push_back(
        {config.origins.of("data.valid"),
         "other training pairs are now dropped for sharing a source with it or data.test"});
  compare_settings(config, manifest, changes);
  compare_corpora(config, plan.corpora, manifest, changes);
  compare_tokenizer(config, plan.tokenizers.sides[0], manifest.source_tokenizer, changes.pairs);
  compare_tokenizer(config, plan.tokenizers.sides[1], manifest.target_tokenizer, changes.pairs);
  return changes;
}

bool can_keep_shards(const Config& config, const DataPlan& plan) {
  const std::optional<std::string> text = plan.corpora.training_identity();
  if (!plan.run.manifest || !plan.run.shard_damage.empty() || !text || !plan.tokenizers.is_complete())
    return false;
  if (!plan.tokenizers.trained_on.empty() && plan.tokenizers.trained_on != *text) return false;
  // Held-out pairs are found only by the pass that writes shards.
  if ((plan.corpora.valid.empty() || config.data.test_pairs) && !plan.run.validation_damage.empty())
    return false;
  const Changes changes = find_changes(config, plan);
  return changes.pairs.empty() && changes.layout.empty();
}

bool is_up_to_date(const Config& config, const DataPlan& plan) {
  return can_keep_shards(config, plan) && plan.run.validation_damage.empty() &&
         std::ranges::all_of(plan.corpora.all(), &Corpus::is_known) &&
         find_changes(config, plan).validation.empty();
}

}  // namespace verto::pipeline
