#include "common/hash.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <bit>
#include <new>
#include <vector>

#include "common/files.h"

namespace verto {

static_assert(std::endian::native == std::endian::little, "Verto's formats are little-endian");

std::uint64_t hash64(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

Hasher::Hasher() : state_(XXH3_createState(), [](XXH3_state_s* state) { XXH3_freeState(state); }) {
  if (!state_) throw std::bad_alloc();
  XXH3_128bits_reset(state_.get());
}

Hasher& Hasher::add_bytes(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
  return *this;
}

Hasher& Hasher::add_field(std::string_view field) {
  return add_number(static_cast<std::int64_t>(field.size())).add_bytes(field);
}

Hasher& Hasher::add_number(std::int64_t number) {
  XXH3_128bits_update(state_.get(), &number, sizeof number);
  return *this;
}

std::string Hasher::digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string hash_bytes(std::string_view bytes) {
  return Hasher().add_bytes(bytes).digest();
}

std::string hash_file(const std::filesystem::path& path) {
  InputFile file(path);
  Hasher hasher;
  std::vector<char> buffer(1 << 18);
  while (const std::size_t count = file.read(buffer)) hasher.add_bytes({buffer.data(), count});
  return hasher.digest();
}

}  // namespace verto
