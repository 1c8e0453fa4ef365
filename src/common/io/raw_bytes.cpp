#include "common/io/raw_bytes.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace verto {

RawBytes::RawBytes(std::optional<InputFile> file, std::string name)
    : file_(std::move(file)),
      descriptor_(file_ ? file_->descriptor() : STDIN_FILENO),
      name_(std::move(name)) {
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::optional<double> RawBytes::fraction_read() const {
  if (size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(position_) / static_cast<double>(size_));
}

Supply RawBytes::append_to(std::string& bytes, Wait wait) {
  if (has_ended_) return Supply::ended;  // a terminal would go on after Ctrl-D
  pollfd request{.fd = descriptor_, .events = POLLIN};
  if (size_ == 0 && TEMP_FAILURE_RETRY(::poll(&request, 1, wait == Wait::yes ? -1 : 0)) == 0)
    return Supply::not_yet;
  const std::size_t start = bytes.size();
  bytes.resize(start + block_bytes);
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, bytes.data() + start, block_bytes));
  bytes.resize(start + static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if (count < 0) throw_read_error(name_, errno);
  position_ += count;
  has_ended_ = count == 0;
  return has_ended_ ? Supply::ended : Supply::more;
}

}  // namespace verto
