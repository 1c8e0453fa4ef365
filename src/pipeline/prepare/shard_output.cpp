#include "pipeline/prepare/shard_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "common/text.h"

namespace verto::pipeline {
namespace {

data::ShardRecord record_of(const data::ShardInfo& shard) {
  return {shard.pairs, shard.bytes, shard.checksum};
}

Diagnostic too_many_shards(const Config& config) {
  const std::int64_t larger = std::min(
      std::max(data::DataOptions().shard_pairs, config.data.shard_pairs * 10), data::max_shard_pairs);
  return Diagnostic::error("too-many-shards", fmt::format("the corpus needs more than {}",
                                                          format_count(data::max_shards, "shard")))
      .at(config.origins.of("data.shard_pairs"), "is " + format_count(config.data.shard_pairs))
      .fixed_by("raise data.shard_pairs", {fmt::format("data.shard_pairs={}", larger)});
}

}  // namespace

data::TokenizerStamp stamp_of(const tokenizer::Tokenizer& tokenizer) {
  return {tokenizer.identity(), tokenizer.size()};
}

ShardOutput::ShardOutput(const Config& config, const tokenizer::TokenizerPair& tokenizers,
                         std::filesystem::path folder, std::string recipe)
    : config_(&config),
      source_(stamp_of(tokenizers.source)),
      target_(stamp_of(tokenizers.target)),
      folder_(std::move(folder)),
      recipe_(std::move(recipe)),
      finished_shards_(folder_, recipe_),
      dropped_(data::dropped_path(folder_)) {
  for (const data::Shard& shard : finished_shards_.shards()) records_.push_back(record_of(shard.info()));
}

void ShardOutput::keep_candidate(const data::EncodedPair& pair) {
  if (kept_ >= finished_shards_.pairs()) {
    if (records_.size() == data::max_shards) throw Error(too_many_shards(*config_));
    begin_shard();
    shard_->add(pair.source, pair.target);
    if (shard_->pairs() == config_->data.shard_pairs) end_shard();
  }
  ++kept_;
  ++candidates_;
}

void ShardOutput::drop_candidate() {
  if (kept_ >= finished_shards_.pairs()) {
    begin_shard();
    journal_->add_dropped(candidates_);
  }
  ++candidates_;
}

void ShardOutput::begin_shard() {
  if (shard_) return;
  const std::filesystem::path path = data::shard_path(folder_, records_.size());
  shard_.emplace(path, source_, target_, kept_);
  journal_.emplace(path, recipe_);
}

void ShardOutput::end_shard() {
  const data::ShardInfo& info = shard_->seal();
  // The journal goes first, so that a full shard is never seen without one.
  if (info.pairs == config_->data.shard_pairs) journal_->commit(info);
  shard_->commit();
  records_.push_back(record_of(info));
  shard_.reset();
  journal_.reset();
}

std::vector<data::ShardRecord> ShardOutput::finish() {
  if (shard_ && shard_->pairs() > 0) end_shard();
  dropped_.commit();
  return records_;
}

void remove_spare_shards(const std::filesystem::path& folder, std::size_t first_unwanted) {
  std::error_code ignored;  // a file that stays is only wasted space
  std::vector<std::filesystem::path> spare;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename().string();
    std::size_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    const std::filesystem::path shard = data::shard_path(folder, number);
    if (entry.path() == journal_path(shard) || (entry.path() == shard && number >= first_unwanted)) {
      spare.push_back(entry.path());
    }
  }
  for (const std::filesystem::path& path : spare) std::filesystem::remove(path, ignored);
}

}  // namespace verto::pipeline
