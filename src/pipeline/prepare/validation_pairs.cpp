#include "pipeline/prepare/validation_pairs.h"

#include <algorithm>

#include "data/filters/hold_out.h"
#include "data/shards/validation_text.h"
#include "pipeline/prepare/dropped_list.h"

namespace verto::pipeline {

bool ValidationPairs::add(const data::TextPair& pair, const data::CorpusNames& corpus,
                          std::optional<data::DropReason> verdict) {
  const std::int64_t bytes = std::ssize(pair.source) + std::ssize(pair.target);
  if (std::ssize(entries_) == max_validation_pairs || bytes_ + bytes > max_validation_bytes) return false;
  bytes_ += bytes;
  entries_.push_back({std::string(pair.source), std::string(pair.target), corpus.source_file, pair.line,
                      verdict, sets_ - 1});
  return true;
}

void ValidationPairs::drop_sources(const std::set<std::uint64_t>& hashes) {
  for (Entry& entry : entries_) {
    if (!entry.verdict && hashes.contains(data::hash_source(entry.source)))
      entry.verdict = data::DropReason::overlap;
  }
}

ValidationPairs::Counts ValidationPairs::measure(const tokenizer::TokenizerPair& tokenizers) {
  Counts counts{std::vector<data::SetCounts>(sets_)};
  for (Entry& entry : entries_) {
    if (!entry.verdict) {
      const std::int64_t source = std::ssize(tokenizers.source.encode(entry.source));
      const std::int64_t target = std::ssize(tokenizers.target.encode(entry.target));
      if (std::min(source, target) == 0) {
        entry.verdict = data::DropReason::empty;
      } else if (std::max(source, target) > max_validation_length) {
        entry.verdict = data::DropReason::too_long;
      } else {
        ++counts.sets[entry.set].pairs;
        counts.longest_source = std::max(counts.longest_source, source);
        counts.longest_target = std::max(counts.longest_target, target);
      }
    }
    if (entry.verdict) ++counts.sets[entry.set].dropped[std::string(to_string(*entry.verdict))];
  }
  return counts;
}

data::ValidationRecord ValidationPairs::write(const std::filesystem::path& folder,
                                              const std::string& set) const {
  const std::filesystem::path dropped_file = folder / (set + ".dropped.tsv");
  std::optional<DroppedList> dropped;
  data::ValidationText text;
  for (const Entry& entry : entries_) {
    if (entry.verdict) {
      if (!dropped) dropped.emplace(dropped_file);
      dropped->add(entry.file, {entry.source, entry.target, entry.line}, *entry.verdict);
    } else {
      text.sources.push_back(entry.source);
      text.targets.push_back(entry.target);
    }
  }
  if (dropped) {
    dropped->commit();
  } else {
    discard(dropped_file);
  }
  return data::write_validation_text(folder, text, set);
}

void ScoredPairs::complete_with(ScoredPairs other) {
  if (!valid) valid = std::move(other.valid);
  if (!test) test = std::move(other.test);
}

void ScoredPairs::measure(const tokenizer::TokenizerPair& tokenizers, data::DataStats& stats) {
  if (valid) {
    const ValidationPairs::Counts counts = valid->measure(tokenizers);
    stats.valid_sets = counts.sets;
    stats.valid_pairs = 0;
    for (const data::SetCounts& set : counts.sets) stats.valid_pairs += set.pairs;
    stats.valid_longest_source = counts.longest_source;
    stats.valid_longest_target = counts.longest_target;
  }
  if (test) {
    const ValidationPairs::Counts counts = test->measure(tokenizers);
    stats.test_pairs = counts.sets.front().pairs;
    stats.test_dropped = counts.sets.front().dropped;
  }
}

void ScoredPairs::write(const std::filesystem::path& folder, data::Manifest& manifest) const {
  if (valid) manifest.validation = valid->write(folder, "valid");
  if (test) manifest.test_text = test->write(folder, "test");
  if (manifest.test_text) return;
  for (const char* name : {"test.source.txt", "test.target.txt", "test.dropped.tsv"}) discard(folder / name);
}

}  // namespace verto::pipeline
