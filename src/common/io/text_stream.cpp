#include "common/io/text_stream.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include "verto/diagnostic.h"

namespace verto {

TextStream::TextStream(ByteStream bytes, const std::string& encoding)
    : bytes_(std::move(bytes)), decoder_(encoding, "encoding") {}

Supply TextStream::fetch(Wait wait) {
  if (has_ended_) return Supply::ended;
  used_before_ += used_;
  text_.erase(0, std::exchange(used_, 0));
  const Supply supply = bytes_.append_to(is_utf8_ ? text_ : undecoded_, wait);
  if (supply == Supply::not_yet) return supply;
  has_ended_ = supply == Supply::ended;
  if (!has_started_) {
    constexpr std::size_t longest_mark = 4;
    const bool has_line = undecoded_.find('\n') != std::string::npos;
    if (!has_ended_ && !has_line && undecoded_.size() < longest_mark) return Supply::more;
    choose_decoder();
  }
  if (is_utf8_) {
    text_ += undecoded_;
  } else {
    decoder_.append_decoded(undecoded_, has_ended_, text_);
  }
  undecoded_.clear();
  return Supply::more;
}

std::optional<double> TextStream::fraction_read() const {
  const std::optional<double> fetched = bytes_.fraction_read();
  if (!fetched || pending().empty()) return fetched;
  return *fetched * static_cast<double>(used_before_ + used_) /
         static_cast<double>(used_before_ + text_.size());
}

void TextStream::choose_decoder() {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(
      undecoded_.data(), static_cast<std::int32_t>(undecoded_.size()), &mark_bytes, &status);
  has_mark_ = marked != nullptr && std::string_view(marked) != "UTF-7";  // the mark of UTF-7 is ordinary text
  if (has_mark_) {
    decoder_ = Decoder(marked, name());
    undecoded_.erase(0, static_cast<std::size_t>(mark_bytes));
  } else if (!undecoded_.empty() && (decoder_.name() == "UTF-16" || decoder_.name() == "UTF-32")) {
    throw Error(Diagnostic::error("wrong-encoding", fmt::format("cannot tell how {} is encoded", name()))
                    .at(name(), fmt::format("it has no byte-order mark, which {} needs", decoder_.name()))
                    .fixed_by("name the byte order in the encoding, as in utf-16le or utf-16be"));
  }
  is_utf8_ = decoder_.name() == "UTF-8";
  has_started_ = true;
}

}  // namespace verto
