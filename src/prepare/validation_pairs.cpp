#include "prepare/validation_pairs.h"

#include <algorithm>

#include "prepare/dropped_list.h"
#include "shards/validation_text.h"

namespace verto {

bool ValidationPairs::add(const TextPair& pair, const CorpusNames& corpus,
                          std::optional<DropReason> verdict) {
  const std::int64_t bytes = std::ssize(pair.source) + std::ssize(pair.target);
  if (std::ssize(entries_) == max_validation_pairs || bytes_ + bytes > max_validation_bytes) return false;
  bytes_ += bytes;
  entries_.push_back(
      {std::string(pair.source), std::string(pair.target), corpus.source_file, pair.line, verdict});
  return true;
}

void ValidationPairs::measure(const TokenizerPair& tokenizers, DataFigures& figures) {
  figures.valid_pairs = figures.valid_longest_source = figures.valid_longest_target = 0;
  figures.valid_dropped.clear();
  for (Entry& entry : entries_) {
    if (!entry.verdict) {
      const std::int64_t source = std::ssize(tokenizers.source.encode(entry.source));
      const std::int64_t target = std::ssize(tokenizers.target.encode(entry.target));
      if (std::min(source, target) == 0) {
        entry.verdict = DropReason::empty;
      } else if (std::max(source, target) > max_validation_length) {
        entry.verdict = DropReason::too_long;
      } else {
        ++figures.valid_pairs;
        figures.valid_longest_source = std::max(figures.valid_longest_source, source);
        figures.valid_longest_target = std::max(figures.valid_longest_target, target);
      }
    }
    if (entry.verdict) ++figures.valid_dropped[std::string(to_string(*entry.verdict))];
  }
}

ValidationRecord ValidationPairs::write(const std::filesystem::path& folder) const {
  const std::filesystem::path dropped_file = folder / "valid.dropped.tsv";
  std::optional<DroppedList> dropped;
  ValidationText text;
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
  return write_validation_text(folder, text);
}

}  // namespace verto
