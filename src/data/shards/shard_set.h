#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "data/shards/manifest.h"
#include "data/shards/pair_store.h"
#include "data/shards/shard.h"

namespace verto::data {

// All the shards that a manifest lists, as one numbering of pairs. Safe to share between threads.
class ShardSet : public PairStore {
 public:
  // Throws Error unless each shard is there and is the one that the manifest names. Holds no descriptors.
  ShardSet(const std::filesystem::path& folder, const Manifest& manifest);

  [[nodiscard]] std::int64_t size() const override { return size_; }
  void read(std::int64_t number, EncodedPair& pair) const override;

  [[nodiscard]] std::size_t shard_of(std::int64_t number) const;

  // Checks every byte of every shard.
  void verify(int threads = 1) const;

 private:
  std::vector<Shard> shards_;
  std::int64_t size_ = 0;
  std::int64_t shard_pairs_ = 1;  // in each shard but the last
};

}  // namespace verto::data
