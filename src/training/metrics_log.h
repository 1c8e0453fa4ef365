#pragma once

#include <cstdint>
#include <filesystem>

#include "common/safe_write.h"
#include "training/checkpoint.h"

namespace verto::training {

struct StepStats {
  double epoch = 0;
  double loss = 0;
  double learning_rate = 0;
  double gradient_norm = 0;
  double target_tokens_per_second = 0;
};

// metrics.jsonl.
class MetricsLog {
 public:
  // First drops a torn record, and those after `resumed`, which the run is about to write again.
  MetricsLog(const std::filesystem::path& path, const TrainingState& resumed);

  void record_training(const TrainingState& state, const StepStats& stats);
  void record_validation(const TrainingState& state, const StepStats& stats, const ValidationResult& result,
                         bool is_best);
  void sync() { file_.sync(); }

 private:
  AppendFile file_;
};

}  // namespace verto::training
