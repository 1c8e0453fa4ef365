#include "data/shards/shard_set.h"

#include <stdexcept>

#include "common/document.h"
#include "common/machine.h"

namespace verto::data {

ShardSet::ShardSet(const std::filesystem::path& folder, const Manifest& manifest) {
  shards_.reserve(manifest.shards.size());
  for (const ShardRecord& record : manifest.shards) {
    const std::filesystem::path path = shard_path(folder, shards_.size());
    if (!is_file(path)) throw Error(damaged_file(path, "is missing", shards_remedy));
    const ShardInfo listed{.source = manifest.source_tokenizer,
                           .target = manifest.target_tokenizer,
                           .first_pair = size_,
                           .pairs = record.pairs,
                           .bytes = record.bytes,
                           .checksum = record.checksum};
    if (shards_.emplace_back(path).info() != listed) {
      throw Error(damaged_file(path, "is a shard, but not the one that the manifest lists", shards_remedy));
    }
    size_ += record.pairs;
  }
  if (!manifest.shards.empty()) shard_pairs_ = manifest.shards.front().pairs;
}

std::size_t ShardSet::shard_of(std::int64_t number) const {
  if (number < 0 || number >= size_) throw std::out_of_range("no such pair in these shards");
  return static_cast<std::size_t>(number / shard_pairs_);
}

void ShardSet::read(std::int64_t number, EncodedPair& pair) const {
  const Shard& shard = shards_.at(shard_of(number));
  shard.read(number - shard.info().first_pair, pair);
}

void ShardSet::verify(int threads) const {
  parallel_for(shards_.size(), threads, [&](std::size_t number) { shards_[number].verify(); });
}

}  // namespace verto::data
