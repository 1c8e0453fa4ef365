#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

namespace verto::convert::huggingface {

// Its message says what is wrong with a file, such as "is cut short".
struct Unreadable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Reads untrusted bytes from the front, and throws Unreadable at their end.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes, std::uint64_t start = 0) : rest_(bytes) { take(start); }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw Unreadable("is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // Unsigned and little-endian, of up to 8 bytes.
  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
};

}  // namespace verto::convert::huggingface
