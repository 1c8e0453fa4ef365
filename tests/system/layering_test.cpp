#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "common/files.h"
#include "support/assertions.h"
#include "support/locations.h"
#include "support/runs.h"

namespace verto::testing {
namespace {

// What each `#include` of a file names, with its opening quote or bracket.
std::vector<std::string> includes_of(const std::filesystem::path& file) {
  constexpr std::string_view directive = "#include ";
  std::vector<std::string> includes;
  for (const std::string& line : split_lines(read_file(file, 1 << 20))) {
    if (line.starts_with(directive)) includes.push_back(line.substr(directive.size()));
  }
  return includes;
}

std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

TEST(Layering, AFolderUsesOnlyEarlierOnes) {
  std::map<std::string, std::size_t> level;
  constexpr std::string_view call = "verto_folder(";
  const std::string layers = read_file(source_root() / "src/CMakeLists.txt", 1 << 20);
  for (std::size_t at = 0; (at = layers.find(call, at)) != std::string::npos;) {
    at += call.size();
    level[layers.substr(at, layers.find(' ', at) - at)] = at;
  }
  int uses = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_root() / "src")) {
    if (!entry.is_directory()) continue;
    const std::string folder = entry.path().filename();
    const bool is_client = folder == "server" || folder == "python";  // of include/verto alone
    ASSERT_TRUE(is_client || level.contains(folder)) << folder << " has no place in the order";
    for (const auto& file : files_under(entry.path())) {
      for (const std::string& include : includes_of(file)) {
        const std::string used = include.substr(1, include.find('/') - 1);
        if (!include.starts_with('"') || used == folder || used == "verto") continue;
        EXPECT_TRUE(!is_client && level.contains(used) && level.at(used) < level.at(folder))
            << file << " includes " << include;
        ++uses;
      }
    }
  }
  EXPECT_GT(uses, 100);
}

TEST(Layering, OnlyTheLoadedModulesSeeLibTorchAndMpi) {
  for (const auto& file : files_under(source_root() / "src")) {
    if (*file.lexically_relative(source_root() / "src").begin() == "libtorch") continue;
    if (file.parent_path().filename() == "mpi") continue;
    for (const std::string& include : includes_of(file)) {
      for (const char* foreign : {"<ATen/", "<c10/", "<torch/", "<mpi", "<nccl", "<cuda"}) {
        EXPECT_FALSE(include.starts_with(foreign)) << file << " includes " << include;
      }
    }
  }
}

TEST(Layering, ThePublicHeadersNeedOnlyTheStandardLibrary) {
  for (const auto& file : files_under(source_root() / "include")) {
    for (const std::string& include : includes_of(file)) {
      const bool is_standard = include.starts_with('<') && include.find_first_of("./") == std::string::npos;
      EXPECT_TRUE(is_standard || include.starts_with("\"verto/")) << file << " includes " << include;
    }
  }
}

TEST(Layering, OnlyCommandsThatComputeLoadLibTorch) {
  Scratch folder;
  write_tiny_run(folder);
  const auto libraries_of = [&](const std::string& command) {
    Launch launch = launch_on_config(folder, command);
    launch.before_exec = [] { ::setenv("LD_DEBUG", "files", 1); };
    return Process(launch).wait().err;
  };
  EXPECT_FALSE(mentions(libraries_of("prepare"), {"libtorch"}));
  EXPECT_TRUE(mentions(libraries_of("train"), {"libtorch_cpu"}));
  EXPECT_FALSE(mentions(libraries_of("check"), {"libtorch"}));
}

}  // namespace
}  // namespace verto::testing
