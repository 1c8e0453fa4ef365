#include "common/io/byte_stream.h"

namespace verto {

ByteStream::ByteStream(const std::filesystem::path& path)
    : ByteStream(RawBytes(InputFile(path), path.string())) {}

ByteStream ByteStream::standard_input() {
  return ByteStream(RawBytes(std::nullopt, "standard input"));
}

Supply ByteStream::append_to(std::string& bytes, Wait wait) {
  if (has_started_)
    return decompressor_ ? decompressor_->append_to(bytes, wait) : raw_->append_to(bytes, wait);
  while (start_.size() < bytes_to_tell_compression && start_.find('\n') == std::string::npos) {
    const Supply supply = raw_->append_to(start_, wait);
    if (supply == Supply::not_yet) return supply;
    if (supply == Supply::ended) break;
  }
  has_started_ = true;
  decompressor_ = open_decompressor(*raw_, start_);
  if (!decompressor_) bytes += start_;
  return Supply::more;
}

}  // namespace verto
