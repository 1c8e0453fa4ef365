#include "support/locations.h"

#include <cstdlib>

namespace verto::testing {

std::filesystem::path source_root() {
  return VERTO_SOURCE_DIR;
}

std::filesystem::path binary_root() {
  return VERTO_BINARY_DIR;
}

std::optional<std::filesystem::path> real_data() {
  const char* folder = std::getenv("VERTO_TEST_DATA");
  if (folder == nullptr || *folder == '\0') return std::nullopt;
  return std::filesystem::absolute(folder);
}

}  // namespace verto::testing
