#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/files.h"
#include "training/checkpoint.h"

namespace verto::pipeline {

// A line of metrics.jsonl. A figure that the line lacks, or that was not finite, is NaN.
struct MetricRecord {
  bool is_validation = false;
  std::int64_t step = 0;
  double epoch = 0;
  double pairs_seen = 0;
  double target_tokens_seen = 0;
  double seconds = 0;
  double loss = 0;
  double target_tokens_per_second = 0;
  double learning_rate = 0;
  double gradient_norm = 0;
  double valid_loss = 0;
  double bleu = 0;
  double chrf = 0;
  std::vector<training::SetScores> sets;
};

// Follows metrics.jsonl as it grows.
class MetricsReader {
 public:
  explicit MetricsReader(const std::filesystem::path& path) : file_(path) {}

  // Visits the records written since the last call, and passes over lines that are none.
  void read_new(const std::function<void(const MetricRecord&)>& visit);

 private:
  InputFile file_;
  std::string buffer_ = std::string(1 << 16, '\0');
  std::string unfinished_line_;
};

}  // namespace verto::pipeline
