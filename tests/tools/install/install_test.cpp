#include <gtest/gtest.h>

#include <algorithm>

#include "common/machine.h"
#include "support/runs.h"

namespace verto::testing {
namespace {

namespace fs = std::filesystem;

constexpr bool bundles_libraries = VERTO_BUNDLE_LIBRARIES;

// With no variable but the one that makes the loader name each library that it starts.
Outcome run_bare(const Scratch& folder, std::vector<std::string> command, std::string input = "") {
  command.insert(command.begin(), {"env", "-i", "LD_DEBUG=libs"});
  return Process({.command = std::move(command), .folder = folder.path(), .input = std::move(input)}).wait();
}

Outcome run_cmake(const Scratch& folder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), VERTO_CMAKE);
  return Process({.command = std::move(arguments), .folder = folder.path()}).wait();
}

std::vector<std::string> libraries_started(const Outcome& outcome) {
  constexpr std::string_view mark = "calling init: ";
  std::vector<std::string> paths;
  for (const std::string& line : split_lines(outcome.err)) {
    if (const std::size_t at = line.find(mark); at != std::string::npos)
      paths.push_back(line.substr(at + mark.size()));
  }
  return paths;
}

bool has_started(const Outcome& outcome, const std::string& part) {
  return std::ranges::any_of(libraries_started(outcome), [&](const std::string& path) {
    return fs::path(path).filename().string().find(part) != std::string::npos;
  });
}

void expect_self_contained(const Outcome& outcome, const fs::path& prefix) {
  for (const std::string& path : libraries_started(outcome)) {
    const bool is_installed = path.starts_with(prefix.string());
    const bool is_the_systems = path.starts_with("/lib") || path.starts_with("/usr/lib");
    const bool is_vertos = fs::path(path).filename().string().starts_with("libverto");
    EXPECT_TRUE(is_installed || (!is_vertos && (is_the_systems || !bundles_libraries))) << path;
  }
}

// One test, since each installation copies LibTorch.
TEST(Installation, TrainsTranslatesAndServesAProgramAfterBeingMoved) {
  Scratch folder;
  ASSERT_TRUE(run_cmake(folder, {"--install", VERTO_BUILD_FOLDER, "--prefix", folder / "first"}).succeeded());
  const fs::path prefix = fs::canonical(folder.path()) / "moved here";
  fs::rename(folder / "first", prefix);
  const std::string verto = prefix / "bin/verto";

  write_tiny_run(folder);
  const Outcome trained = run_bare(folder, {verto, "train", "run.yaml", "--set", "model.preset=tiny"});
  ASSERT_TRUE(trained.succeeded());
  EXPECT_TRUE(has_started(trained, "libtorch"));
  expect_self_contained(trained, prefix);

  const std::string text = join_lines({split_lines(folder.read("valid.en")).front(), ""});
  const Outcome translated = run_bare(folder, {verto, "translate", "--model", "run"}, text);
  ASSERT_TRUE(translated.succeeded());
  EXPECT_EQ(translated.out, run_verto(folder, {"translate", "--model", "run"}, text).out);
  EXPECT_EQ(split_lines(translated.out).size(), 2U);
  expect_self_contained(translated, prefix);

  ASSERT_TRUE(
      run_cmake(folder, {"-S", prefix / "share/doc/verto/examples/translate", "-B", "example", "-G",
                         VERTO_GENERATOR, "-DCMAKE_MAKE_PROGRAM=" VERTO_MAKE_PROGRAM,
                         "-DCMAKE_CXX_COMPILER=" VERTO_COMPILER, "-DCMAKE_PREFIX_PATH=" + prefix.string()})
          .succeeded());
  ASSERT_TRUE(run_cmake(folder, {"--build", "example"}).succeeded());
  const Outcome example = run_bare(folder, {"example/translate", "run"}, text);
  ASSERT_TRUE(example.succeeded());
  EXPECT_EQ(example.out, translated.out);
  EXPECT_TRUE(has_started(example, "libverto.so"));
  expect_self_contained(example, prefix);
  if (!machine_has_nvidia_gpu()) {
    EXPECT_FALSE(has_started(example, "libtorch"));
  }
  EXPECT_TRUE(run_bare(folder, {"example/translate", "valid.en"}).refused("not-a-model"));
}

}  // namespace
}  // namespace verto::testing
