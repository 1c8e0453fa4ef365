#include "common/held_folder.h"

#include <fcntl.h>

#include <cerrno>

namespace verto {

HeldFolder::HeldFolder(std::filesystem::path path)
    : first_path_(std::move(path)),
      descriptor_(::open(first_path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!descriptor_) throw_read_error(first_path_, errno);
}

std::filesystem::path HeldFolder::path() const {
  const std::filesystem::path link = "/proc/self/fd/" + std::to_string(descriptor_.get());
  std::error_code no_proc;
  std::filesystem::path now = std::filesystem::read_symlink(link, no_proc);
  if (no_proc) return first_path_;
  if (!is_same_file(now, link)) throw_write_error(first_path_, ENOENT);
  return now;
}

}  // namespace verto
