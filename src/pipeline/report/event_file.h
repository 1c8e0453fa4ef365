#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include "common/safe_write.h"

namespace verto::pipeline {

// The event file of one start of a run. It begins with the run's whole history and takes the place of the
// files of earlier starts, so no reader meets a step twice. Files that Verto did not name are left alone.
// Every member throws Error if it cannot write.
class EventFile {
 public:
  explicit EventFile(const std::filesystem::path& folder);

  void write(std::string_view events);
  // Until this is called, readers see nothing of the file.
  void publish();

 private:
  std::vector<std::filesystem::path> earlier_;
  std::filesystem::path path_;
  std::optional<AtomicFile> unpublished_;
  std::optional<AppendFile> published_;
};

}  // namespace verto::pipeline
