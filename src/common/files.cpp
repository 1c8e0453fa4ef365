#include "common/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {
namespace {

Cause cause_of(int error_number) {
  constexpr std::array wrong_path{ENOENT, ENOTDIR, EISDIR, EACCES, EPERM, EROFS, ELOOP, ENAMETOOLONG, EEXIST};
  return std::ranges::find(wrong_path, error_number) != wrong_path.end() ? Cause::input : Cause::system;
}

std::string reason_for(int error_number) {
  return std::generic_category().message(error_number);
}

}  // namespace

void throw_read_error(const std::filesystem::path& path, int error_number) {
  if (error_number == ENOENT && path.string().find('\\') != std::string::npos) {
    throw Error(Diagnostic::error("file-not-found", fmt::format("{} does not exist", path.string()))
                    .fixed_by("correct the path: folders are separated by /, not by \\ as on Windows"));
  }
  if (error_number == ENOENT) {
    std::error_code ignored;
    throw Error(
        Diagnostic::error("file-not-found", fmt::format("{} does not exist", path.string()))
            .fixed_by(path.is_absolute()
                          ? "correct the path"
                          : fmt::format("correct the path, which starts from the working directory, {}",
                                        std::filesystem::current_path(ignored).string())));
  }
  throw Error(Diagnostic::error("read-failed", fmt::format("cannot read {}", path.string()))
                  .at(path.string(), reason_for(error_number))
                  .fixed_by("give the path of a file that you can read"),
              cause_of(error_number));
}

void throw_write_error(const std::filesystem::path& path, int error_number) {
  const Cause cause = cause_of(error_number);
  throw Error(
      Diagnostic::error("write-failed", fmt::format("cannot write {}", path.string()))
          .at(path.string(), reason_for(error_number))
          .fixed_by(cause == Cause::input ? "choose a path in an existing folder that you can write to"
                                          : "free some space or mend the disk, then run the same command "
                                            "again; what was saved before is intact"),
      cause);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!descriptor_) throw_read_error(path_, errno);
  if (is_folder(path_)) throw_read_error(path_, EISDIR);
}

std::size_t InputFile::read(std::span<char> buffer) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_.get(), buffer.data(), buffer.size()));
  if (count < 0) throw_read_error(path_, errno);
  return static_cast<std::size_t>(count);
}

std::string read_file(const std::filesystem::path& path, std::int64_t limit) {
  InputFile file(path);
  std::string bytes;
  std::array<char, 1 << 16> buffer{};
  while (const std::size_t count = file.read(buffer)) {
    bytes.append(buffer.data(), count);
    if (std::cmp_less_equal(bytes.size(), limit)) continue;
    throw Error(Diagnostic::error("file-too-large", fmt::format("{} is too large", path.string()))
                    .at(path.string(),
                        fmt::format("the limit for this kind of file is {}", format_count(limit, "byte")))
                    .fixed_by("check that the path names the intended file"));
  }
  return bytes;
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  const InputFile file(path);
  struct stat status{};
  if (::fstat(file.descriptor(), &status) != 0) throw_read_error(path, errno);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return;
  const void* start = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
  if (start == MAP_FAILED) throw_read_error(path, errno);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile& MappedFile::operator=(MappedFile&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  return *this;
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::release_pages() const {
  if (!bytes_.empty()) ::madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

bool MappedFile::copy(std::size_t offset, std::span<char> buffer) const {
  const std::string_view part = bytes_.substr(offset, buffer.size());
  const iovec from{const_cast<char*>(part.data()), part.size()};
  const iovec to{buffer.data(), buffer.size()};
  // The kernel does the copying, and reports a missing page as an error. Some sandboxes forbid the call.
  const ssize_t count = ::process_vm_readv(::getpid(), &to, 1, &from, 1, 0);
  if (count >= 0 || errno == EFAULT) return std::cmp_equal(count, buffer.size());
  return part.copy(buffer.data(), buffer.size()) == buffer.size();
}

bool is_file(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored);
}

bool is_folder(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored);
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

}  // namespace verto
