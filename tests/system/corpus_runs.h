#pragma once

#include "data/shards/manifest.h"
#include "support/corpora.h"
#include "support/runs.h"
#include "unit/data/corpus/saved_text.h"

namespace verto::testing {

// A tiny run whose training text a test alters.
class CorpusRun : public ::testing::Test {
 protected:
  void start(int pairs) {
    write_tiny_run(folder, pairs);
    text = toy_corpus(pairs);
  }
  void SetUp() override { start(200); }

  void save() {
    folder.write_lines("train.en", text.source);
    folder.write_lines("train.de", text.target);
  }

  // `record` with $ for the source and # for the target, for each pair.
  [[nodiscard]] std::string records(const std::string& record) const {
    std::string all;
    for (std::size_t i = 0; i < text.source.size(); ++i) {
      all += replaced(replaced(record, "$", text.source[i]), "#", text.target[i]);
    }
    return all;
  }

  Outcome check(const std::vector<std::string>& settings = {}) {
    return run_on_config(folder, "check", settings);
  }

  Outcome prepare_afresh(const std::vector<std::string>& settings = {}) {
    std::filesystem::remove_all(folder / "run");
    return run_on_config(folder, "prepare", settings);
  }

  [[nodiscard]] Manifest manifest() const { return read_manifest(folder / "run/shards"); }

  // A hash of the token ids that preparation arrives at.
  std::string prepared_ids(const std::vector<std::string>& settings = {}) {
    const Outcome outcome = prepare_afresh(settings);
    EXPECT_TRUE(outcome.succeeded());
    EXPECT_EQ(outcome.err.find("warning["), std::string::npos) << outcome.err;
    return outcome.status == 0 ? manifest().data_identity : outcome.err;
  }

  Scratch folder;
  ParallelText text;
};

}  // namespace verto::testing
