#include "data/shards/shard_writer.h"

#include <algorithm>
#include <stdexcept>

#include "common/hash.h"

namespace verto::data {
namespace {

template <typename Stored>
void append_ids(std::span<const TokenId> ids, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + ids.size() * sizeof(Stored));
  for (std::size_t place = 0; place < ids.size(); ++place) {
    const auto id = static_cast<Stored>(ids[place]);
    std::memcpy(&bytes[start + place * sizeof id], &id, sizeof id);
  }
}

}  // namespace

ShardWriter::ShardWriter(std::filesystem::path path, TokenizerStamp source, TokenizerStamp target,
                         std::int64_t first_pair)
    : file_(std::move(path)),
      info_{.source = std::move(source), .target = std::move(target), .first_pair = first_pair},
      header_{.magic = shard_layout::magic,
              .version = shard_layout::version,
              .id_bytes = std::max(info_.source.size, info_.target.size) <= 1 << 16 ? 2U : 4U,
              .source_size = static_cast<std::uint32_t>(info_.source.size),
              .target_size = static_cast<std::uint32_t>(info_.target.size),
              .source_identity = shard_layout::to_digest(info_.source.identity),
              .target_identity = shard_layout::to_digest(info_.target.identity),
              .first_pair = static_cast<std::uint64_t>(first_pair)} {
  write(shard_layout::bytes_of(header_));
}

void ShardWriter::add(std::span<const TokenId> source, std::span<const TokenId> target) {
  if (std::cmp_greater(std::max(source.size(), target.size()), max_stored_length)) {
    throw std::length_error("a sentence is too long for a shard");
  }
  const shard_layout::PairLengths lengths{static_cast<std::uint16_t>(source.size()),
                                          static_cast<std::uint16_t>(target.size())};
  block_lengths_ += shard_layout::bytes_of(lengths);
  pack(source);
  pack(target);
  if (++info_.pairs % shard_layout::block_pairs == 0) end_block();
}

void ShardWriter::pack(std::span<const TokenId> ids) {
  if (header_.id_bytes == 2) {
    append_ids<std::uint16_t>(ids, block_ids_);
  } else {
    append_ids<std::uint32_t>(ids, block_ids_);
  }
}

void ShardWriter::end_block() {
  const std::size_t pairs = block_lengths_.size() / sizeof(shard_layout::PairLengths);
  const std::string& block = block_lengths_.append(block_ids_);
  const shard_layout::IndexEntry entry{
      static_cast<std::uint64_t>(info_.bytes),
      shard_layout::block_checksum(block,
                                   static_cast<std::uint64_t>(info_.first_pair + info_.pairs) - pairs)};
  index_ += shard_layout::bytes_of(entry);
  write(block);
  block_lengths_.clear();
  block_ids_.clear();
}

void ShardWriter::write(std::string_view bytes) {
  file_.write(bytes);
  info_.bytes += static_cast<std::int64_t>(bytes.size());
}

const ShardInfo& ShardWriter::seal() {
  if (!block_lengths_.empty()) end_block();
  shard_layout::Footer footer{.pairs = static_cast<std::uint64_t>(info_.pairs),
                              .index_offset = static_cast<std::uint64_t>(info_.bytes),
                              .index_checksum = hash64(index_)};
  footer.checksum = shard_layout::shard_checksum(header_, footer);
  write(index_);
  write(shard_layout::bytes_of(footer));
  info_.checksum = shard_layout::to_text(footer.checksum);
  return info_;
}

}  // namespace verto::data
