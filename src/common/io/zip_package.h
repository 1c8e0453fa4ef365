#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace verto {

// A zip archive that is one document, as DOCX and XLSX are, in memory.
class ZipPackage {
 public:
  static constexpr std::int64_t max_unpacked_bytes = 512 << 20;
  static constexpr std::size_t max_parts = 10'000;

  struct Part {
    std::string name;
    std::string bytes;
  };

  ZipPackage() = default;
  // `form` is what it should be, such as "DOCX". Throws Error for damage, and past the limits.
  ZipPackage(const std::string& path, std::string form);
  ZipPackage(std::string name, std::string_view bytes, std::string form,
             std::int64_t most_bytes = max_unpacked_bytes);

  [[nodiscard]] const std::string* find(std::string_view name) const;  // null if there is none
  [[nodiscard]] const std::string& require(std::string_view name) const;
  // The same parts give the same bytes.
  [[nodiscard]] std::string packed() const;

  std::vector<Part> parts;

 private:
  [[noreturn]] void refuse(const std::string& fact) const;

  std::string path_;
  std::string form_;
};

}  // namespace verto
