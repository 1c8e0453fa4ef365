#pragma once

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <map>

#include "support/assertions.h"
#include "support/corpora.h"
#include "support/runs.h"
#include "support/sample_shards.h"

namespace verto::testing {

// The tiny run, for tests of `verto prepare`.
class PrepareFixture : public ::testing::Test {
 protected:
  using Overrides = std::vector<std::string>;

  PrepareFixture() { write_tiny_run(folder_); }

  Outcome prepare(const Overrides& settings = {}) { return run_on_config(folder_, "prepare", settings); }
  Outcome train(const Overrides& settings = {}) { return run_on_config(folder_, "train", settings); }
  Outcome check(const Overrides& settings = {}) { return run_on_config(folder_, "check", settings); }

  void write_corpus(const ParallelText& text, const std::string& stem = "train") {
    folder_.write_lines(stem + ".en", text.source);
    folder_.write_lines(stem + ".de", text.target);
  }

  // Trains a tokenizer in a run of its own, and copies it to `file`.
  void make_tokenizer(const std::string& file, Overrides settings = {}) {
    settings.push_back("run_dir=made-" + file);
    ASSERT_TRUE(prepare(settings).succeeded());
    folder_.write(file, folder_.read("made-" + file + "/tokenizer/joint.model"));
  }

  [[nodiscard]] Manifest manifest(const std::string& run = "run") const {
    return read_manifest(folder_ / run / "shards");
  }

  // Every file is written under a new inode, so this shows a rewrite even with the same bytes.
  [[nodiscard]] std::string version_of(const std::filesystem::path& file) const {
    struct stat status{};
    EXPECT_EQ(::stat((folder_ / file).c_str(), &status), 0) << file;
    return std::to_string(status.st_ino) + " " + std::to_string(status.st_mtim.tv_nsec);
  }

  [[nodiscard]] std::map<std::string, std::string> versions_of_prepared_files() const {
    std::map<std::string, std::string> versions;
    for (const char* part : {"run/shards", "run/tokenizer"}) {
      for (const auto& entry : std::filesystem::directory_iterator(folder_ / part)) {
        versions[entry.path().filename()] = version_of(entry.path());
      }
    }
    return versions;
  }

  Scratch folder_;
};

}  // namespace verto::testing
