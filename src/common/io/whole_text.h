#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

// For a file that is held whole, such as a document. Compression does not count.
inline constexpr std::int64_t max_whole_text_bytes = 64 << 20;

// Where a form of file names its own encoding.
enum class Declaration { none, xml, html, po };

struct WholeText {
  std::string name;  // the path, or "standard input"
  std::string text;  // valid UTF-8, which any declaration within it now says
  bool had_byte_order_mark = false;
};

// "-" is standard input. A byte-order mark selects the decoding, or else the file's declaration, or else
// `encoding`. Throws Error past the limit, and for bytes that are not text. `encoding_key` is where the user
// can name one.
WholeText read_whole_text(const std::string& path, Declaration declaration, const std::string& encoding,
                          const std::string& encoding_key);

// Its two halves. An encoding that is given outranks the declaration.
struct WholeBytes {
  std::string name;
  std::string bytes;
};
WholeBytes read_whole_bytes(const std::string& path);
WholeText decode_whole_text(const WholeBytes& file, Declaration declaration, const std::string& encoding,
                            const std::string& encoding_key);

// Finds the line of any place in a text.
class LineNumbers {
 public:
  explicit LineNumbers(std::string_view text);
  [[nodiscard]] std::int64_t at(std::size_t offset) const;  // from 1

 private:
  std::vector<std::size_t> ends_;
};

}  // namespace verto
