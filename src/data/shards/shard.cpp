#include "data/shards/shard.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "common/document.h"
#include "common/hash.h"
#include "common/text.h"
#include "data/shards/layout.h"

namespace verto::data {
namespace {

using shard_layout::block_pairs;
using shard_layout::Footer;
using shard_layout::Header;
using shard_layout::IndexEntry;
using shard_layout::load;
using shard_layout::PairLengths;

std::int64_t count_blocks(std::int64_t pairs) {
  return (pairs + block_pairs - 1) / block_pairs;
}

bool is_sound(const Header& header) {
  constexpr std::uint32_t most_ids = std::numeric_limits<TokenId>::max();
  return header.version > 0 && (header.id_bytes == 2 || header.id_bytes == 4) &&
         std::max(header.source_size, header.target_size) <= most_ids &&
         std::cmp_less_equal(header.first_pair, max_stored_count);
}

// Returns whether every id is below `size`.
template <typename Stored>
bool unpack_ids(std::string_view bytes, std::int64_t size, TokenIds& ids) {
  ids.resize(bytes.size() / sizeof(Stored));
  bool in_range = true;
  for (std::size_t place = 0; place < ids.size(); ++place) {
    const auto id = load<Stored>(bytes, place * sizeof(Stored));
    in_range = in_range && id < size;
    ids[place] = static_cast<TokenId>(id);
  }
  return in_range;
}

}  // namespace

bool is_shard(const std::filesystem::path& path) {
  if (!is_file(path)) return false;
  std::array<char, shard_layout::magic.size()> start{};
  InputFile(path).read(start);
  return start == shard_layout::magic;
}

Shard::Shard(std::filesystem::path path) : path_(std::move(path)), file_(path_) {
  read_ends();
}

void Shard::refuse(std::string fact) const {
  throw Error(damaged_file(path_, std::move(fact), shards_remedy));
}

std::string Shard::bytes_at(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  if (!file_.copy(offset, bytes)) refuse("was cut short while it was in use");
  return bytes;
}

void Shard::read_ends() {
  const std::size_t size = file_.bytes().size();
  if (size < sizeof(Header) + sizeof(Footer)) refuse("is too short to be a shard");
  const std::size_t footer_offset = size - sizeof(Footer);
  const auto header = load<Header>(bytes_at(0, sizeof(Header)), 0);
  const auto footer = load<Footer>(bytes_at(footer_offset, sizeof(Footer)), 0);
  if (header.magic != shard_layout::magic) refuse("does not start as a shard does");
  // The manifest's version speaks for a whole set, so a lone high number here is more likely damage. Later
  // versions keep this checksum in place to be told apart from it.
  if (footer.checksum != shard_layout::shard_checksum(header, footer)) {
    refuse("is cut short, or its header or footer does not match its checksum");
  }
  if (header.version > shard_layout::version) {
    throw Error(newer_format(path_, header.version, shard_layout::version));
  }
  if (!is_sound(header) || footer.pairs == 0 || std::cmp_greater(footer.pairs, max_shard_pairs)) {
    refuse("states impossible sizes");
  }
  info_ = {.source = {shard_layout::to_text(header.source_identity), header.source_size},
           .target = {shard_layout::to_text(header.target_identity), header.target_size},
           .first_pair = static_cast<std::int64_t>(header.first_pair),
           .pairs = static_cast<std::int64_t>(footer.pairs),
           .bytes = static_cast<std::int64_t>(size),
           .checksum = shard_layout::to_text(footer.checksum)};
  const std::size_t index_bytes = static_cast<std::size_t>(count_blocks(info_.pairs)) * sizeof(IndexEntry);
  if (index_bytes > footer_offset - sizeof(Header) || footer.index_offset != footer_offset - index_bytes) {
    refuse("has lost or gained bytes");
  }
  id_bytes_ = header.id_bytes;
  index_offset_ = footer.index_offset;
  index_bytes_ = index_bytes;
}

Shard::Block Shard::checked_block(std::int64_t number) const {
  const std::size_t place = static_cast<std::size_t>(number) * sizeof(IndexEntry);
  const bool is_last = place + sizeof(IndexEntry) == index_bytes_;
  const std::string entries = bytes_at(index_offset_ + place, (is_last ? 1 : 2) * sizeof(IndexEntry));
  const auto entry = load<IndexEntry>(entries, 0);
  const std::size_t end = is_last ? index_offset_ : load<IndexEntry>(entries, sizeof(IndexEntry)).offset;
  const std::int64_t first = number * block_pairs;
  const auto pairs = static_cast<std::size_t>(std::min(block_pairs, info_.pairs - first));
  const auto refuse_block = [&](std::string_view fault) {
    refuse(fmt::format("the block that starts with its pair {} {}", format_count(first + 1), fault));
  };
  if (entry.offset < sizeof(Header) || entry.offset > end || end > index_offset_) {
    refuse_block("is not where the index says");
  }
  Block block{bytes_at(entry.offset, end - entry.offset), pairs * sizeof(PairLengths)};
  if (shard_layout::block_checksum(block.bytes, info_.first_pair + first) != entry.checksum) {
    refuse_block("does not match its checksum");
  }
  if (block.bytes.size() < block.lengths_bytes) refuse_block("is too short");
  if (block.lengths_bytes + (block.ids_before(pairs) * id_bytes_) != block.bytes.size())
    refuse_block("disagrees with its own lengths");
  return block;
}

std::size_t Shard::Block::ids_before(std::size_t pair) const {
  std::size_t sum = 0;
  for (std::size_t earlier = 0; earlier < pair; ++earlier) {
    const auto [source, target] = load<PairLengths>(bytes, earlier * sizeof(PairLengths));
    sum += std::size_t{source} + target;
  }
  return sum;
}

void Shard::unpack(const Block& block, std::int64_t index, EncodedPair& pair) const {
  const auto place = static_cast<std::size_t>(index % block_pairs);
  const auto [source, target] = load<PairLengths>(block.bytes, place * sizeof(PairLengths));
  const std::string_view ids =
      std::string_view(block.bytes).substr(block.lengths_bytes + (block.ids_before(place) * id_bytes_));
  const auto unpack_side = id_bytes_ == 2 ? unpack_ids<std::uint16_t> : unpack_ids<std::uint32_t>;
  if (!unpack_side(ids.substr(0, source * id_bytes_), info_.source.size, pair.source) ||
      !unpack_side(ids.substr(source * id_bytes_, target * id_bytes_), info_.target.size, pair.target)) {
    refuse(fmt::format("its pair {} holds an id that its tokenizer lacks", format_count(index + 1)));
  }
}

void Shard::read(std::int64_t index, EncodedPair& pair) const {
  if (index < 0 || index >= info_.pairs) throw std::out_of_range("no such pair in this shard");
  unpack(checked_block(index / block_pairs), index, pair);
}

void Shard::verify() const {
  const std::string entries = bytes_at(index_offset_, index_bytes_);
  const auto footer = load<Footer>(bytes_at(index_offset_ + index_bytes_, sizeof(Footer)), 0);
  if (hash64(entries) != footer.index_checksum || load<IndexEntry>(entries, 0).offset != sizeof(Header)) {
    refuse("its index does not match its checksum");
  }
  EncodedPair pair;
  Block block;
  for (std::int64_t index = 0; index < info_.pairs; ++index) {
    if (index % block_pairs == 0) block = checked_block(index / block_pairs);
    unpack(block, index, pair);
  }
}

}  // namespace verto::data
