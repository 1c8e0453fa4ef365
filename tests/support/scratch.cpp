#include "support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "common/files.h"

namespace verto::testing {

Scratch::Scratch() {
  std::string pattern = (std::filesystem::temp_directory_path() / "verto-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create a scratch folder");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Scratch::write(const std::filesystem::path& name, std::string_view bytes) {
  std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file;
}

std::filesystem::path Scratch::write_lines(const std::filesystem::path& name,
                                           const std::vector<std::string>& lines) {
  return write(name, join_lines(lines));
}

std::string Scratch::read(const std::filesystem::path& name) const {
  return read_file(path_ / name, 1 << 30);
}

void Scratch::flip_byte(const std::filesystem::path& name, std::size_t offset) {
  std::string bytes = read(name);
  bytes.at(offset) ^= 1;
  write(name, bytes);
}

std::string join_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace verto::testing
