#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace verto {

// All hashes are XXH3. Stored formats depend on their values.

std::uint64_t hash64(std::string_view bytes, std::uint64_t seed = 0);

// A 128-bit content hash, as 32 hexadecimal digits.
class Hasher {
 public:
  Hasher();

  Hasher& add_bytes(std::string_view bytes);
  // Also hashes the length, so that ("ab", "c") and ("a", "bc") differ.
  Hasher& add_field(std::string_view field);
  Hasher& add_number(std::int64_t number);

  [[nodiscard]] std::string digest() const;

 private:
  std::unique_ptr<XXH3_state_s, void (*)(XXH3_state_s*)> state_;
};

std::string hash_bytes(std::string_view bytes);
std::string hash_file(const std::filesystem::path& path);  // streamed

}  // namespace verto
