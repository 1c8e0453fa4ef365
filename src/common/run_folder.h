#pragma once

#include <filesystem>
#include <optional>

#include "common/files.h"
#include "common/held_folder.h"
#include "common/reporter.h"

namespace verto {

// Where a run keeps things.
struct RunFolder {
  std::filesystem::path root;

  [[nodiscard]] std::filesystem::path config() const { return root / "config.yaml"; }
  [[nodiscard]] std::filesystem::path tokenizer() const { return root / "tokenizer"; }
  [[nodiscard]] std::filesystem::path translated() const { return root / "translated"; }
  [[nodiscard]] std::filesystem::path shards() const { return root / "shards"; }
  [[nodiscard]] std::filesystem::path checkpoints() const { return root / "checkpoints"; }
  [[nodiscard]] std::filesystem::path frozen() const { return root / "frozen"; }
  [[nodiscard]] std::filesystem::path model() const { return root / "model"; }
  [[nodiscard]] std::filesystem::path metrics() const { return root / "metrics.jsonl"; }
  [[nodiscard]] std::filesystem::path test_scores() const { return root / "test_scores.json"; }
  [[nodiscard]] std::filesystem::path log() const { return root / "train.log"; }
  [[nodiscard]] std::filesystem::path tensorboard() const { return root / "tensorboard"; }
  [[nodiscard]] std::filesystem::path report() const { return root / "report.html"; }
  [[nodiscard]] std::filesystem::path report_notes() const { return root / "report.json"; }
};

// Creates the run folder and makes this process its only writer, or refuses. The kernel holds the lock,
// so a killed run leaves none behind. On a file system without locks it warns, and goes on.
class RunLock {
 public:
  RunLock(const RunFolder& run, Reporter& reporter);

 private:
  std::optional<HeldFolder> folder_;
  Descriptor descriptor_;  // of the log
};

}  // namespace verto
