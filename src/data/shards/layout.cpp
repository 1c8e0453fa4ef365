#include "data/shards/layout.h"

#include <cstddef>

#include "common/hash.h"

namespace verto::data::shard_layout {

std::uint64_t block_checksum(std::string_view block, std::uint64_t first_pair) {
  return hash64(block, first_pair);
}

Digest shard_checksum(const Header& header, const Footer& footer) {
  return to_digest(Hasher()
                       .add_bytes(bytes_of(header))
                       .add_bytes(bytes_of(footer).substr(0, offsetof(Footer, checksum)))
                       .digest());
}

Digest to_digest(std::string_view digits) {
  Digest digest{};
  digits.copy(digest.data(), digest.size());
  return digest;
}

std::string to_text(const Digest& digest) {
  return {digest.begin(), digest.end()};
}

}  // namespace verto::data::shard_layout
