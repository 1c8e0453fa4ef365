#include "pipeline/prepare/training_text.h"

#include "common/text.h"
#include "pipeline/prepare/raw_text.h"

namespace verto::pipeline {

TrainingText::TrainingText(const Config& config, const Corpora& corpora, std::string task, Reporter& reporter)
    : config_(&config), corpora_(&corpora), task_(std::move(task)), reporter_(&reporter) {}

TrainingText::~TrainingText() {
  reporter_->end_progress();
}

std::optional<data::TextPair> TrainingText::next() {
  constexpr std::int64_t pairs_between_reports = 1 << 14;
  for (; corpus_ < corpora_->train.size(); leave_corpus()) {
    if (!reader_) {
      const Corpus& corpus = corpora_->train[corpus_];
      if (corpus.files == Corpus::Files::refused) continue;
      reader_ = open_raw_text(corpus, *config_);
    }
    if (std::optional<data::TextPair> pair = reader_->next()) {
      if (++pairs_ % pairs_between_reports == 0) show_progress();
      return pair;
    }
  }
  return std::nullopt;
}

void TrainingText::leave_corpus() {
  reader_.reset();
  ++corpus_;
}

void TrainingText::show_progress() const {
  double all_bytes = 1;  // never zero
  double read_bytes = 0;
  for (std::size_t index = 0; index < corpora_->train.size(); ++index) {
    const double share = index < corpus_ ? 1 : index > corpus_ ? 0 : reader_->fraction_read().value_or(0);
    for (const data::FileStamp& file : corpora_->train[index].record.files) {
      all_bytes += static_cast<double>(file.bytes);
      read_bytes += share * static_cast<double>(file.bytes);
    }
  }
  reporter_->progress({task_, read_bytes / all_bytes, format_count(pairs_, "pair")});
}

}  // namespace verto::pipeline
