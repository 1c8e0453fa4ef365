#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/shards/manifest.h"
#include "data/shards/shard_writer.h"
#include "pipeline/config/config.h"
#include "pipeline/prepare/dropped_list.h"
#include "pipeline/prepare/finished_shards.h"
#include "tokenizer/tokenizer.h"

namespace verto::pipeline {

data::TokenizerStamp stamp_of(const tokenizer::Tokenizer& tokenizer);

// The files that an encoding pass writes into a folder: shards, their journals and dropped.tsv. Shards that
// an earlier pass of the same recipe finished are left as they are.
class ShardOutput {
 public:
  ShardOutput(const Config& config, const tokenizer::TokenizerPair& tokenizers, std::filesystem::path folder,
              std::string recipe);

  [[nodiscard]] FinishedShards& finished_shards() { return finished_shards_; }

  // Between them, these two see each candidate in order.
  void keep_candidate(const data::EncodedPair& pair);
  void drop_candidate();

  [[nodiscard]] DroppedList& dropped() { return dropped_; }

  std::vector<data::ShardRecord> finish();

 private:
  void begin_shard();
  void end_shard();

  const Config* config_;
  data::TokenizerStamp source_;
  data::TokenizerStamp target_;
  std::filesystem::path folder_;
  std::string recipe_;
  FinishedShards finished_shards_;
  DroppedList dropped_;
  std::optional<data::ShardWriter> shard_;
  std::optional<JournalWriter> journal_;
  std::vector<data::ShardRecord> records_;
  std::int64_t candidates_ = 0;
  std::int64_t kept_ = 0;
};

// Removes a folder's journals, and its shards from the number `first_unwanted` on.
void remove_spare_shards(const std::filesystem::path& folder, std::size_t first_unwanted);

}  // namespace verto::pipeline
