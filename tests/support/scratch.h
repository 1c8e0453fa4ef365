#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace verto::testing {

// A fresh folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

  // Both return the full path, and create folders as needed.
  std::filesystem::path write(const std::filesystem::path& name, std::string_view bytes);
  std::filesystem::path write_lines(const std::filesystem::path& name, const std::vector<std::string>& lines);

  [[nodiscard]] std::string read(const std::filesystem::path& name) const;
  void flip_byte(const std::filesystem::path& name, std::size_t offset);

 private:
  std::filesystem::path path_;
};

std::string join_lines(const std::vector<std::string>& lines);  // each followed by a line feed
std::vector<std::string> split_lines(std::string_view text);

}  // namespace verto::testing
