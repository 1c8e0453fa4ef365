#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "support/process.h"
#include "support/scratch.h"
#include "tools/scripts/file_server.h"

namespace verto::testing {

// A copy of the project's scripts on a bare machine. Its PATH is the folder `bin`, with only the usual system
// tools, and its downloads come from the folder `served`.
class Checkout {
 public:
  explicit Checkout(const std::string& name = "project");

  // Runs a script of the project from the scratch folder.
  Outcome run(const std::string& script, const std::vector<std::string>& arguments = {});

  // Writes a shell script that can be run. Paths are within the scratch folder.
  void write_program(const std::filesystem::path& name, std::string_view body);
  [[nodiscard]] bool has(const std::filesystem::path& name) const { return exists(folder / name); }
  [[nodiscard]] bool can_download() const { return has("bin/curl") || has("bin/wget"); }
  [[nodiscard]] std::string sha256(const std::filesystem::path& name) const;

  Scratch folder;
  std::filesystem::path root;
  FileServer server;
  std::vector<std::string> variables;  // NAME=VALUE

 private:
  void link_system_tool(const std::string& name);
};

}  // namespace verto::testing
