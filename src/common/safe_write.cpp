#include "common/safe_write.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <vector>

namespace verto {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_prefix = ".verto-partial-";
constexpr std::size_t write_buffer_bytes = 1 << 18;

fs::path temporary_beside(const fs::path& path) {
  static std::atomic<int> serial = 0;
  // The final name is shortened so that the temporary one stays within the file system's limit.
  return path.parent_path() / fmt::format("{}{}-{}-{}", temporary_prefix, ::getpid(), serial++,
                                          path.filename().string().substr(0, 100));
}

// The temporaries of every AtomicFile and StagedFolder that exists.
struct Unfinished {
  std::mutex mutex;
  std::set<fs::path> paths;
};

Unfinished& unfinished() {
  static auto* const all =
      new Unfinished;  // never destroyed, since a signal may come while the process exits
  return *all;
}

void mark_unfinished(const fs::path& temporary, bool is_unfinished) {
  const std::scoped_lock lock(unfinished().mutex);
  if (is_unfinished) {
    unfinished().paths.insert(temporary);
  } else {
    unfinished().paths.erase(temporary);
  }
}

// Makes a rename inside `folder` durable. Some file systems cannot sync folders, which is no failure.
void sync_folder(const fs::path& folder) {
  const Descriptor descriptor(::open(folder.empty() ? "." : folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (descriptor && ::fsync(descriptor.get()) != 0 && errno != EINVAL) throw_write_error(folder, errno);
}

void remove_quietly(const fs::path& path) {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace

void write_fully(int descriptor, std::string_view bytes, const fs::path& name) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) throw_write_error(name, errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

AtomicFile::AtomicFile(fs::path path) : path_(std::move(path)), temporary_(temporary_beside(path_)) {
  if (is_folder(path_)) throw_write_error(path_, EISDIR);
  mark_unfinished(temporary_, true);
  const int descriptor = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor < 0) throw_write_error(path_, errno);
  descriptor_ = Descriptor(descriptor);
  // A private file stays private when it is replaced.
  if (struct stat old{}; ::stat(path_.c_str(), &old) == 0) ::fchmod(descriptor, old.st_mode & 0777U);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  mark_unfinished(temporary_, false);
}

void AtomicFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() > write_buffer_bytes) flush();
  if (bytes.size() > write_buffer_bytes) {
    write_fully(descriptor_.get(), bytes, path_);
  } else {
    buffer_ += bytes;
  }
}

void AtomicFile::flush() {
  write_fully(descriptor_.get(), buffer_, path_);
  buffer_.clear();
}

void AtomicFile::commit() {
  flush();
  if (::fsync(descriptor_.get()) != 0 || ::rename(temporary_.c_str(), path_.c_str()) != 0) {
    throw_write_error(path_, errno);
  }
  mark_unfinished(std::exchange(temporary_, {}), false);
  sync_folder(path_.parent_path());
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

StagedFolder::StagedFolder(fs::path destination)
    : destination_(destination.has_filename() ? std::move(destination) : destination.parent_path()),
      temporary_(temporary_beside(destination_)) {
  remove_quietly(temporary_);
  mark_unfinished(temporary_, true);
  create_folder(temporary_);
}

StagedFolder::~StagedFolder() {
  remove_quietly(temporary_);  // the unfinished folder or, after an exchange, the old one
  mark_unfinished(temporary_, false);
}

void StagedFolder::commit() {
  sync_folder(temporary_);
  if (::renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) != 0) {
    if (errno != ENOENT && errno != EINVAL && errno != ENOSYS) throw_write_error(destination_, errno);
    // There is nothing to exchange with, or the file system cannot exchange (NFS). In the second case the
    // name is vacant for a moment, but never holds half a folder.
    const fs::path old = temporary_beside(destination_);
    const bool moved_aside = ::rename(destination_.c_str(), old.c_str()) == 0;
    if (::rename(temporary_.c_str(), destination_.c_str()) != 0) {
      const int error_number = errno;
      if (moved_aside) ::rename(old.c_str(), destination_.c_str());
      throw_write_error(destination_, error_number);
    }
    remove_quietly(old);
  }
  sync_folder(destination_.parent_path());
}

AppendFile::AppendFile(fs::path path)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!descriptor_) throw_write_error(path_, errno);
}

void AppendFile::append(std::string_view record) {
  const off_t end = ::lseek(descriptor_.get(), 0, SEEK_END);
  try {
    write_fully(descriptor_.get(), record, path_);
  } catch (...) {
    [[maybe_unused]] const int outcome = ::ftruncate(descriptor_.get(), end);
    throw;
  }
}

void AppendFile::sync() {
  if (::fsync(descriptor_.get()) != 0) throw_write_error(path_, errno);
}

void create_folder(const fs::path& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw_write_error(path, failure.value());
}

void discard(const fs::path& path) {
  const fs::path hidden = temporary_beside(path);
  if (::rename(path.c_str(), hidden.c_str()) != 0 && errno != ENOENT) throw_write_error(path, errno);
  remove_quietly(hidden);
}

void remove_leftovers(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> leftovers;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(temporary_prefix)) leftovers.push_back(entry.path());
  }
  for (const fs::path& leftover : leftovers) remove_quietly(leftover);
}

void abandon_unfinished_writes() {
  unfinished().mutex.lock();
  for (const fs::path& temporary : unfinished().paths) remove_quietly(temporary);
}

}  // namespace verto
