#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "common/safe_write.h"
#include "common/tokens.h"
#include "data/shards/layout.h"
#include "data/shards/shard.h"

namespace verto::data {

// Streams pairs into one shard, which appears under its name on commit() and not at all otherwise.
// Only the index stays in memory, at half a byte a pair.
class ShardWriter {
 public:
  ShardWriter(std::filesystem::path path, TokenizerStamp source, TokenizerStamp target,
              std::int64_t first_pair);

  // Each side has at most max_stored_length ids, all below its tokenizer's size.
  void add(std::span<const TokenId> source, std::span<const TokenId> target);

  [[nodiscard]] std::int64_t pairs() const { return info_.pairs; }

  // Ends the shard, which needs at least one pair.
  const ShardInfo& seal();
  void commit() { file_.commit(); }

 private:
  void pack(std::span<const TokenId> ids);
  void end_block();
  void write(std::string_view bytes);

  AtomicFile file_;
  ShardInfo info_;
  shard_layout::Header header_;
  std::string block_lengths_;
  std::string block_ids_;
  std::string index_;
};

}  // namespace verto::data
