#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/document.h"

namespace verto::convert::huggingface {

inline constexpr std::string_view download_remedy = "download the model's folder again";

// A model's folder as save_pretrained, Git or the Hub's cache leaves it.
class Repository {
 public:
  // `path` is the folder, or the cache's folder for the model, whose snapshot is then taken.
  explicit Repository(const std::filesystem::path& path, const std::string& config = "config.json");

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool lists(const std::string& name) const;  // if only as a stand-in for the file
  [[nodiscard]] bool holds(const std::string& name) const;
  // Refuses a file that is missing, or that is only a Git LFS pointer or a link to nothing.
  [[nodiscard]] std::filesystem::path require(const std::string& name) const;

  // The object in a small JSON file. Empty if the file is not listed.
  [[nodiscard]] Json settings(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace verto::convert::huggingface
