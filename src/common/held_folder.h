#pragma once

#include <filesystem>

#include "common/files.h"

namespace verto {

// A folder by what it is, not by its name.
class HeldFolder {
 public:
  explicit HeldFolder(std::filesystem::path path);

  // Where it is now. Throws Error if it has been deleted.
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] int descriptor() const { return descriptor_.get(); }

 private:
  std::filesystem::path first_path_;
  Descriptor descriptor_;
};

}  // namespace verto
