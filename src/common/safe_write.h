#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/files.h"

namespace verto {

// Whatever is written here takes a hidden temporary name, is synced, and is then renamed. A reader sees
// the old thing or the whole new one, whenever the writer dies.

// A file that appears under its name on commit(), and not at all otherwise.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);  // buffered
  void commit();

 private:
  void flush();

  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty once committed
  Descriptor descriptor_;
  std::string buffer_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

// A folder that is filled under a temporary name, and replaces `destination` as a whole on commit().
class StagedFolder {
 public:
  explicit StagedFolder(std::filesystem::path destination);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return temporary_; }
  void commit();

 private:
  std::filesystem::path destination_;
  std::filesystem::path temporary_;
};

// A log that grows by whole records: one that cannot be written in full is taken back.
class AppendFile {
 public:
  explicit AppendFile(std::filesystem::path path);

  void append(std::string_view record);
  void sync();

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

// Writes all of `bytes`. `name` is for the message.
void write_fully(int descriptor, std::string_view bytes, const std::filesystem::path& name);

void create_folder(const std::filesystem::path& path);  // with its parents

// Removes a file or folder, if there, so that no part of it remains under its name.
void discard(const std::filesystem::path& path);

// Removes the temporaries that killed writers left in `folder`. The caller must be its only writer.
void remove_leftovers(const std::filesystem::path& folder);

// For a process that is about to end without unwinding: removes its unfinished files and folders. From then
// on, any thread that would begin or end one waits for ever.
void abandon_unfinished_writes();

}  // namespace verto
