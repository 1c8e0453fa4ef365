#include "prepare/text_survey.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "prepare/raw_text.h"
#include "prepare/training_text.h"

namespace verto {
namespace {

// A sample's limit in bytes, for each pair of its limit in pairs: twice what news text needs.
constexpr std::int64_t sample_bytes_per_pair = 600;

// Shared among the corpora. A mean length from this many pairs is good to about half a percent.
constexpr std::int64_t pairs_for_estimates = 20'000;
constexpr std::int64_t least_pairs_for_estimates = 500;

// Even a small sample has room for a few lines of the greatest length.
PairSample sample_of(std::int64_t pairs) {
  return {pairs, std::max<std::int64_t>(pairs * sample_bytes_per_pair, 8 << 20)};
}

// Unusable pairs count too, so that stored figures never outlive them.
std::string text_identity(const CorpusSurvey& survey) {
  return Hasher()
      .add_field(survey.content_hash())
      .add_number(survey.counts()[DropReason::empty])
      .add_number(survey.counts()[DropReason::invalid_text])
      .digest();
}

Diagnostic too_much_validation(const CorpusNames& names) {
  return Diagnostic::error("valid-too-large", "there is too much validation text")
      .at(names.files(), fmt::format("the limit is {} or {}", format_count(max_validation_pairs, "pair"),
                                     format_bytes(max_validation_bytes)))
      .fixed_by("give data.valid a few thousand pairs: all are translated at every validation");
}

}  // namespace

TextSurveyor::TextSurveyor(const Config& config, Corpora& corpora, SurveyNeeds needs)
    : config_(&config), corpora_(&corpora) {
  for (const Corpus& corpus : corpora.train) {
    Watch& watch =
        watches_.emplace_back(Watch{CorpusSurvey(corpus.names), corpus.files != Corpus::Files::refused});
    if (needs.estimates) {
      watch.sample =
          sample_of(std::max(pairs_for_estimates / std::ssize(corpora.train), least_pairs_for_estimates));
    }
  }
  if (needs.estimates && config.data.drop_duplicates) duplicates_ = std::make_unique<DuplicateFilter>();
  if (needs.tokenizer_sample) tokenizer_sample_ = sample_of(config.tokenizer.sample_sentences);
  if (corpora.valid && corpora.valid->files != Corpus::Files::refused) read_validation();
}

void TextSurveyor::read_validation() {
  Corpus& valid = *corpora_->valid;
  Watch watch{CorpusSurvey(valid.names)};
  validation_check_.emplace(valid.names);
  watch.is_whole = findings_.attempt([&] {
    const auto reader = open_raw_text(valid, *config_);
    while (const auto pair = reader->next()) {
      const std::optional<DropReason> verdict = watch.survey.add(*pair);
      if (!result_.validation.add(*pair, valid.names, verdict)) throw Error(too_much_validation(valid.names));
      if (!verdict) validation_check_->add_validation(*pair);
    }
  });
  conclude(watch, valid);
}

std::optional<DropReason> TextSurveyor::add(std::size_t corpus, const TextPair& pair) {
  Watch& watch = watches_[corpus];
  if (const std::optional<DropReason> verdict = watch.survey.add(pair)) return verdict;
  ++result_.usable_pairs;
  if (validation_check_) validation_check_->add_training(pair, watch.survey.names());
  if (!corpora_->valid) chooser_.add(pair.source);
  if (tokenizer_sample_) tokenizer_sample_->add(pair);
  if (duplicates_ && duplicates_->is_repeat(pair)) {
    ++watch.duplicates;
  } else if (watch.sample) {
    watch.sample->add(pair);
  }
  return std::nullopt;
}

void TextSurveyor::fail(std::size_t corpus, const Error& error) {
  watches_[corpus].is_whole = false;
  findings_.add(error.diagnostics());
}

void TextSurveyor::conclude(const Watch& watch, Corpus& corpus) {
  const DropCounts& counts = watch.survey.counts();
  corpus.record.text_identity = watch.is_whole ? text_identity(watch.survey) : "";
  if (!watch.is_whole && counts.total() == 0) return;
  Findings found;
  if (counts.kept == 0) report_drops(counts, corpus.names, config_->data, config_->origins, found);
  watch.survey.report(found);
  watch.survey.report_pieces(watch.survey.pieced_sides(), found);
  report_own_pieces(corpus, found);
  for (const Diagnostic& diagnostic : found.all()) {
    // The refusal of files of different lengths already says where they part.
    if (watch.is_whole || diagnostic.code != "misaligned") findings_.add(diagnostic);
  }
}

TextSurvey TextSurveyor::finish() {
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    Watch& watch = watches_[index];
    conclude(watch, corpora_->train[index]);
    if (!watch.sample) continue;
    CorpusSketch& sketch =
        result_.sketches.emplace_back(CorpusSketch{watch.survey.counts(), watch.sample->take()});
    sketch.counts.kept -= watch.duplicates;
    sketch.counts[DropReason::duplicate] = watch.duplicates;
  }
  if (validation_check_) validation_check_->report(findings_);
  if (!corpora_->valid) result_.hold_out = chooser_.choose();
  if (tokenizer_sample_) result_.tokenizer_sample = tokenizer_sample_->take();
  result_.diagnostics = findings_.all();
  return std::move(result_);
}

TextSurvey survey_text(const Config& config, Corpora& corpora, SurveyNeeds needs, Reporter& reporter) {
  TextSurveyor surveyor(config, corpora, needs);
  TrainingText text(config, corpora, "checking the text", reporter);
  while (true) {
    try {
      while (const auto pair = text.next()) surveyor.add(text.corpus(), *pair);
      return surveyor.finish();
    } catch (const Error& error) {
      if (error.cause() == Cause::system) throw;
      surveyor.fail(text.corpus(), error);
      text.leave_corpus();
    }
  }
}

HoldOut choose_hold_out(const Config& config, const Corpora& corpora, Reporter& reporter) {
  if (corpora.valid) return {};
  HoldOutChooser chooser;
  TrainingText text(config, corpora, "choosing validation pairs", reporter);
  while (const auto pair = text.next()) {
    if (!judge_text(*pair)) chooser.add(pair->source);
  }
  return chooser.choose();
}

}  // namespace verto
