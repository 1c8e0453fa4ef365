#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/io/byte_stream.h"
#include "common/io/transcoder.h"

namespace verto {

// A window that moves over a file's text, as UTF-8. Files in UTF-8 pass through unchecked.
class TextStream {
 public:
  // A byte-order mark selects the decoding, or else `encoding` does.
  TextStream(ByteStream bytes, const std::string& encoding);

  // The text fetched and not yet consumed. Views of it, consumed or not, live until the next fetch().
  [[nodiscard]] std::string_view pending() const { return {text_.data() + used_, text_.size() - used_}; }
  void consume(std::size_t count) { used_ += count; }

  // May add nothing and still answer `more`.
  Supply fetch(Wait wait);

  [[nodiscard]] std::optional<double> fraction_read() const;  // of the file, without the pending text
  [[nodiscard]] const std::string& name() const { return bytes_.name(); }
  [[nodiscard]] bool has_byte_order_mark() const { return has_mark_; }

 private:
  void choose_decoder();

  ByteStream bytes_;
  Decoder decoder_;

  bool has_started_ = false;
  bool has_mark_ = false;
  bool is_utf8_ = false;
  bool has_ended_ = false;
  std::string undecoded_;
  std::string text_;
  std::size_t used_ = 0;
  std::size_t used_before_ = 0;  // of the text that has left text_
};

}  // namespace verto
