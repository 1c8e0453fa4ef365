#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "common/files.h"
#include "data/shards/pair_store.h"

namespace verto::data {

inline constexpr std::int64_t max_shard_pairs = 100'000'000;
inline constexpr std::int64_t max_stored_length = 65'535;  // pieces on one side of a pair
// Of pairs, tokens or bytes: beyond any corpus, and small enough that sums cannot overflow.
inline constexpr std::int64_t max_stored_count = std::int64_t{1} << 48;

// What to do about any damaged file in a shards folder.
inline constexpr std::string_view shards_remedy =
    "run verto prepare with this run's config, which rebuilds the shards";

// The tokenizer whose ids a side holds.
struct TokenizerStamp {
  std::string identity;  // 32 hexadecimal digits
  std::int64_t size = 0;

  bool operator==(const TokenizerStamp&) const = default;
};

// What a shard says about itself.
struct ShardInfo {
  TokenizerStamp source;
  TokenizerStamp target;
  std::int64_t first_pair = 0;  // its number in the whole set
  std::int64_t pairs = 0;
  std::int64_t bytes = 0;  // of the file
  std::string checksum;    // covers all of the above and each block's checksum

  bool operator==(const ShardInfo&) const = default;
};

// Goes by the first bytes, so a damaged shard is still one.
bool is_shard(const std::filesystem::path& path);

// One shard file, mapped. Opening reads only its two ends; a read checks the block that it touches.
// Safe to share between threads.
class Shard {
 public:
  explicit Shard(std::filesystem::path path);

  [[nodiscard]] const ShardInfo& info() const { return info_; }

  // `index` counts from this shard's first pair.
  void read(std::int64_t index, EncodedPair& pair) const;

  // Checks every byte and every id.
  void verify() const;

 private:
  struct Block {
    std::string bytes;  // the lengths of its pairs, then their ids
    std::size_t lengths_bytes = 0;

    [[nodiscard]] std::size_t ids_before(std::size_t pair) const;
  };

  [[nodiscard]] std::string bytes_at(std::size_t offset, std::size_t size) const;
  void read_ends();
  [[nodiscard]] Block checked_block(std::int64_t number) const;
  void unpack(const Block& block, std::int64_t index, EncodedPair& pair) const;
  [[noreturn]] void refuse(std::string fact) const;

  std::filesystem::path path_;
  MappedFile file_;
  ShardInfo info_;
  std::size_t id_bytes_ = 0;
  std::size_t index_offset_ = 0;
  std::size_t index_bytes_ = 0;
};

}  // namespace verto::data
