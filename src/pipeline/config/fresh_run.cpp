#include <fmt/format.h>

#include "pipeline/config/config.h"

namespace verto::pipeline {

std::string fresh_run_setting(const Config& config) {
  std::filesystem::path root = std::filesystem::path(config.run_dir).lexically_normal();
  if (!root.has_filename()) root = root.parent_path();
  if (root.filename() == "." || root.filename() == "..") root /= "run";
  std::error_code ignored;
  for (int number = 2;; ++number) {
    const std::string name = fmt::format("{}-{}", root.string(), number);
    if (!std::filesystem::exists(std::filesystem::symlink_status(name, ignored))) return "run_dir=" + name;
  }
}

}  // namespace verto::pipeline
