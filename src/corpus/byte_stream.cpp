#include "corpus/byte_stream.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "verto/diagnostic.h"

namespace verto {
namespace {

constexpr std::size_t block_bytes = 1 << 16;
constexpr std::string_view gzip_magic = "\x1f\x8b";

bool has_input(int descriptor, Wait wait) {
  pollfd request{.fd = descriptor, .events = POLLIN};
  return TEMP_FAILURE_RETRY(::poll(&request, 1, wait == Wait::yes ? -1 : 0)) != 0;
}

std::shared_ptr<z_stream> open_gzip() {
  std::shared_ptr<z_stream> stream(new z_stream{}, [](z_stream* finished) {
    inflateEnd(finished);
    delete finished;
  });
  constexpr int gzip_only = 16;
  if (inflateInit2(stream.get(), MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  return stream;
}

}  // namespace

ByteStream::ByteStream(const std::filesystem::path& path) : ByteStream(InputFile(path), path.string()) {}

ByteStream ByteStream::standard_input() {
  return {std::nullopt, "standard input"};
}

ByteStream::ByteStream(std::optional<InputFile> file, std::string name)
    : file_(std::move(file)),
      descriptor_(file_ ? file_->descriptor() : STDIN_FILENO),
      name_(std::move(name)) {
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::optional<double> ByteStream::fraction_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(position_) / static_cast<double>(size_));
}

Supply ByteStream::append_to(std::string& bytes, Wait wait) {
  if (!is_recognized_ && recognize(wait) == Supply::not_yet) return Supply::not_yet;
  if (gzip_) return inflate_block(bytes, wait);
  if (held_.empty()) return read_block(bytes, wait);
  bytes += std::exchange(held_, {});
  return Supply::more;
}

Supply ByteStream::read_block(std::string& bytes, Wait wait) {
  if (has_ended_) return Supply::ended;  // a terminal would go on after Ctrl-D
  if (size_ == 0 && !has_input(descriptor_, wait)) return Supply::not_yet;
  const std::size_t start = bytes.size();
  bytes.resize(start + block_bytes);
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, bytes.data() + start, block_bytes));
  bytes.resize(start + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if (count < 0) throw_read_error(name_, errno);
  position_ += count;
  has_ended_ = count == 0;
  return has_ended_ ? Supply::ended : Supply::more;
}

Supply ByteStream::recognize(Wait wait) {
  while (!has_ended_ && held_.size() < gzip_magic.size() && gzip_magic.starts_with(held_)) {
    if (read_block(held_, wait) == Supply::not_yet) return Supply::not_yet;
  }
  if (held_.starts_with(gzip_magic)) gzip_ = open_gzip();
  is_recognized_ = true;
  return Supply::more;
}

Supply ByteStream::inflate_block(std::string& bytes, Wait wait) {
  // Tools that write whole blocks pad the last member with zeros.
  if (!is_inside_member_) held_used_ = std::min(held_.size(), held_.find_first_not_of('\0', held_used_));
  const bool output_may_be_pending = is_inside_member_ && gzip_->avail_out == 0;
  if (held_used_ == held_.size() && !output_may_be_pending) {
    held_.clear();
    held_used_ = 0;
    const Supply supply = read_block(held_, wait);
    if (supply == Supply::ended && is_inside_member_) refuse_gzip("it is cut short");
    return supply;
  }
  const std::size_t start = bytes.size();
  bytes.resize(start + block_bytes);
  gzip_->next_in = reinterpret_cast<Bytef*>(held_.data() + held_used_);
  gzip_->avail_in = static_cast<uInt>(held_.size() - held_used_);
  gzip_->next_out = reinterpret_cast<Bytef*>(bytes.data() + start);
  gzip_->avail_out = block_bytes;
  const int status = inflate(gzip_.get(), Z_NO_FLUSH);
  bytes.resize(bytes.size() - gzip_->avail_out);
  held_used_ = held_.size() - gzip_->avail_in;
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
    refuse_gzip("its compressed data is not as it was written");
  }
  is_inside_member_ = status != Z_STREAM_END;
  if (!is_inside_member_) inflateReset(gzip_.get());
  return Supply::more;
}

void ByteStream::refuse_gzip(const std::string& fact) const {
  throw Error(Diagnostic::error("damaged-gzip", fmt::format("{} is a damaged gzip file", name_))
                  .at(name_, fact)
                  .fixed_by("download or compress it again"));
}

}  // namespace verto
