#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/files.h"
#include "common/hash.h"
#include "common/safe_write.h"
#include "data/shards/shard.h"

namespace verto::pipeline {

// An interrupted preparation is taken up by reading the text from its start again, which restores every
// count and check, and taking ids from the finished shards instead of the tokenizer.
//
// "Candidates" are the pairs that reach the tokenizer, numbered in order. Those that it shows to be too long
// are in no shard, so each shard has a journal of them beside it until the manifest is written. A `recipe`
// is a hash of everything that decides the shards' bytes.

std::filesystem::path journal_path(const std::filesystem::path& shard);

class JournalWriter {
 public:
  JournalWriter(const std::filesystem::path& shard, const std::string& recipe);

  void add_dropped(std::int64_t candidate);
  void commit(const data::ShardInfo& shard);

 private:
  AtomicFile file_;
  Hasher seal_;
};

// The sound, full shards of this recipe that a folder starts with.
class FinishedShards {
 public:
  FinishedShards() = default;
  FinishedShards(const std::filesystem::path& folder, const std::string& recipe);

  [[nodiscard]] const std::vector<data::Shard>& shards() const { return shards_; }
  [[nodiscard]] std::int64_t pairs() const { return pairs_; }

  // Call once for each candidate, in order. Returns its number among the pairs of those shards, if it is one.
  std::optional<std::int64_t> claim();

  // Safe beside claim() and from many threads.
  void read(std::int64_t number, data::EncodedPair& pair) const;

 private:
  std::vector<data::Shard> shards_;
  std::vector<MappedFile> journals_;
  std::int64_t pairs_ = 0;
  std::int64_t candidates_ = 0;
  std::int64_t claimed_ = 0;
  std::size_t journal_place_ = 0;  // in the journal of the shard that holds the next pair
};

}  // namespace verto::pipeline
