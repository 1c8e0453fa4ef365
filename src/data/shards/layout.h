#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

// The bytes of a shard, which docs/formats.md describes: a header, blocks of pairs, an index of the blocks
// and a footer. Numbers are little-endian.
namespace verto::data::shard_layout {

inline constexpr std::array<char, 8> magic{'V', 'E', 'R', 'T', 'O', 'S', 'H', 'D'};
inline constexpr std::uint32_t version = 1;

// A block is one to four kilobytes of ordinary text: so cheap to check that every read does it, and no
// record of checked blocks is needed. The index then costs half a byte a pair.
inline constexpr std::int64_t block_pairs = 32;

using Digest = std::array<char, 32>;

struct Header {
  std::array<char, 8> magic;
  std::uint32_t version;
  std::uint32_t id_bytes;
  std::uint32_t source_size;
  std::uint32_t target_size;
  Digest source_identity;
  Digest target_identity;
  std::uint64_t first_pair;
};

// A block holds one of these for each of its pairs, then each pair's source ids and target ids.
struct PairLengths {
  std::uint16_t source;
  std::uint16_t target;
};

struct IndexEntry {
  std::uint64_t offset;  // from the start of the file; a block ends where the next, or the index, starts
  std::uint64_t checksum;
};

struct Footer {
  std::uint64_t pairs;
  std::uint64_t index_offset;
  std::uint64_t index_checksum;
  Digest checksum;
};

static_assert(sizeof(Header) == 96 && sizeof(PairLengths) == 4 && sizeof(IndexEntry) == 16 &&
              sizeof(Footer) == 56);

// `first_pair` is the block's own, in the whole set: a sound block in the wrong place fails.
std::uint64_t block_checksum(std::string_view block, std::uint64_t first_pair);

// Of the header, and of the footer up to its checksum.
Digest shard_checksum(const Header& header, const Footer& footer);

template <typename Record>
std::string_view bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

// The caller has checked that the record lies inside `bytes`. It need not be aligned.
template <typename Record>
Record load(std::string_view bytes, std::size_t offset) {
  Record record{};
  std::memcpy(&record, bytes.data() + offset, sizeof record);
  return record;
}

Digest to_digest(std::string_view digits);
std::string to_text(const Digest& digest);

}  // namespace verto::data::shard_layout
