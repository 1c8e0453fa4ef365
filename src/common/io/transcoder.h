#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace verto {

// Turns a stream of bytes in an encoding that ICU knows into UTF-8.
class Decoder {
 public:
  // Throws Error for an unknown name. `origin` says where it was given.
  Decoder(const std::string& encoding, const std::string& origin);

  // Bytes that are not text become 0xFF, which UTF-8 never holds, so that their line can be told apart.
  void append_decoded(std::string_view bytes, bool are_last, std::string& text);

  [[nodiscard]] std::string_view name() const;  // ICU's own, such as "UTF-8"

 private:
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
  std::u16string units_;
};

}  // namespace verto
