#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "common/reporter.h"
#include "data/formats/pair_reader.h"
#include "pipeline/prepare/corpora.h"

namespace verto::pipeline {

// One pass over the raw text of all training corpora, shown as the progress of `task`.
class TrainingText {
 public:
  TrainingText(const Config& config, const Corpora& corpora, std::string task, Reporter& reporter);
  TrainingText(const TrainingText&) = delete;
  TrainingText& operator=(const TrainingText&) = delete;
  ~TrainingText();

  // Empty at the end. Throws Error for a corpus that cannot be read.
  std::optional<data::TextPair> next();

  // The corpus that the last pair, or error, came from.
  [[nodiscard]] std::size_t corpus() const { return corpus_; }

  // Goes on to the next corpus, as after an error.
  void leave_corpus();

 private:
  void show_progress() const;

  const Config* config_;
  const Corpora* corpora_;
  std::string task_;
  Reporter* reporter_;
  std::size_t corpus_ = 0;
  std::unique_ptr<data::PairReader> reader_;
  std::int64_t pairs_ = 0;
};

}  // namespace verto::pipeline
