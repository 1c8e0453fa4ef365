#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace verto {

// Throw Error with the system's reason for `error_number`, an errno value. A wrong path or permission
// counts as the user's input; a full disk or a failing device counts as the system.
[[noreturn]] void throw_read_error(const std::filesystem::path& path, int error_number);
[[noreturn]] void throw_write_error(const std::filesystem::path& path, int error_number);

// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// A file or pipe read from start to end.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);

  // Reads what is at hand, up to the buffer's size. Returns 0 at the end.
  std::size_t read(std::span<char> buffer);

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

 private:
  std::filesystem::path path_;
  Descriptor descriptor_;
};

// The whole file. Refuses one larger than `limit` bytes without reading the rest.
std::string read_file(const std::filesystem::path& path, std::int64_t limit);

// A whole file, mapped read-only. Holds no descriptor.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  MappedFile& operator=(MappedFile&& other) noexcept;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  // Gives back the memory of the pages that have been read. They can be read again.
  void release_pages() const;

  // Fills `buffer` from `offset` on. False if the file has been cut short since it was mapped, where reading
  // bytes() would raise SIGBUS.
  [[nodiscard]] bool copy(std::size_t offset, std::span<char> buffer) const;

 private:
  std::string_view bytes_;
};

// These answer false for a path that cannot be examined, where std::filesystem would throw.
bool is_file(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace verto
