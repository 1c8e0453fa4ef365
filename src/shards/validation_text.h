#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "shards/manifest.h"

namespace verto {

// Validation pairs stay text, because BLEU and chrF are scored on it. No sentence holds a line feed.
struct ValidationText {
  std::vector<std::string> sources;
  std::vector<std::string> targets;

  bool operator==(const ValidationText&) const = default;
};

// Writes valid.source.txt and valid.target.txt into a shards folder.
ValidationRecord write_validation_text(const std::filesystem::path& folder, const ValidationText& text);

// Throws Error unless both files are as the manifest says.
ValidationText read_validation_text(const std::filesystem::path& folder, const Manifest& manifest);

}  // namespace verto
