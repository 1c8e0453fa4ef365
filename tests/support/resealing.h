#pragma once

#include <algorithm>
#include <string>

#include "common/hash.h"
#include "data/shards/layout.h"

namespace verto::testing {

// Makes the checksums of an altered shard match again, as far as its offsets allow, so that the checks
// behind them are reached.
inline std::string resealed_shard(std::string bytes) {
  namespace layout = shard_layout;
  using layout::IndexEntry;
  if (bytes.size() < sizeof(layout::Header) + sizeof(layout::Footer)) return bytes;
  const std::size_t footer_offset = bytes.size() - sizeof(layout::Footer);
  const auto header = layout::load<layout::Header>(bytes, 0);
  auto footer = layout::load<layout::Footer>(bytes, footer_offset);
  const std::size_t index = std::min(footer.index_offset, footer_offset);
  const std::size_t blocks = (footer_offset - index) / sizeof(IndexEntry);
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t place = index + block * sizeof(IndexEntry);
    auto entry = layout::load<IndexEntry>(bytes, place);
    const std::size_t end =
        block + 1 < blocks ? layout::load<IndexEntry>(bytes, place + sizeof entry).offset : index;
    if (entry.offset > end || end > index) continue;
    entry.checksum = layout::block_checksum(std::string_view(bytes).substr(entry.offset, end - entry.offset),
                                            header.first_pair + block * layout::block_pairs);
    bytes.replace(place, sizeof entry, layout::bytes_of(entry));
  }
  footer.index_checksum = hash64(std::string_view(bytes).substr(index, footer_offset - index));
  footer.checksum = layout::shard_checksum(header, footer);
  return bytes.replace(footer_offset, sizeof footer, layout::bytes_of(footer));
}

}  // namespace verto::testing
