#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "data/shards/manifest.h"

namespace verto::data {

// Validation pairs stay text, because BLEU and chrF are scored on it. No sentence holds a line feed.
struct ValidationText {
  std::vector<std::string> sources;
  std::vector<std::string> targets;

  bool operator==(const ValidationText&) const = default;
};

// Writes SET.source.txt and SET.target.txt into a shards folder, for the set "valid" or "test".
ValidationRecord write_validation_text(const std::filesystem::path& folder, const ValidationText& text,
                                       const std::string& set = "valid");

// Both throw Error unless the files are as the manifest says. A run without data.test has no test pairs.
ValidationText read_validation_text(const std::filesystem::path& folder, const Manifest& manifest);
ValidationText read_test_text(const std::filesystem::path& folder, const Manifest& manifest);

}  // namespace verto::data
