#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "common/reporter.h"
#include "data/checks/sample.h"
#include "data/checks/survey.h"
#include "data/checks/validation_check.h"
#include "data/filters/duplicates.h"
#include "data/filters/hold_out.h"
#include "pipeline/prepare/corpora.h"
#include "pipeline/prepare/validation_pairs.h"

namespace verto::pipeline {

// Samples cost memory and time, so a pass takes only those that will be used.
struct SurveyNeeds {
  bool tokenizer_sample = false;
  bool estimates = false;
};

// What estimates for one training corpus rest on.
struct CorpusSketch {
  data::DropCounts counts;                // by the filters that need no tokenizer
  std::vector<data::SampledPair> sample;  // of the pairs that those keep
};

// What one pass over all the text found.
struct TextSurvey {
  std::vector<Diagnostic> diagnostics;  // whatever `allow` says
  ScoredPairs scored;                   // those that are given as corpora
  data::Exclusions exclusions;          // its overlap has only sources that training has
  std::vector<CorpusSketch> sketches;   // for estimates
  std::vector<data::SampledPair> tokenizer_sample;
  std::int64_t usable_pairs = 0;  // that the tokenizer's sample was drawn from
};

// Runs every check on the text over a pass that someone else drives. Reads data.valid and data.test itself.
class TextSurveyor {
 public:
  TextSurveyor(const Config& config, Corpora& corpora, SurveyNeeds needs);

  // Sources that must not be trained on, as known before the pass.
  [[nodiscard]] const std::set<std::uint64_t>& reserved_sources() const { return result_.exclusions.overlap; }

  // Returns judge_text(pair).
  std::optional<data::DropReason> add(std::size_t corpus, const data::TextPair& pair);

  // A training corpus could not be read to its end.
  void fail(std::size_t corpus, const Error& error);

  // Also sets the text identity of each corpus that was read whole.
  TextSurvey finish();

 private:
  struct Watch {
    data::CorpusSurvey survey;
    bool is_whole = true;
    std::optional<data::PairSample> sample;
    data::DropCounts left_out;  // as duplicates or overlap
  };

  void read_scored(Corpus& corpus, std::optional<ValidationPairs>& sets);
  void settle_overlap();
  void conclude(const Watch& watch, Corpus& corpus);

  const Config* config_;
  Corpora* corpora_;
  Findings findings_;
  TextSurvey result_;
  std::vector<Watch> watches_;
  std::vector<data::ValidationCheck> validation_checks_;
  data::HoldOutChooser chooser_;
  std::set<std::uint64_t> scored_sides_;  // if any corpus is synthetic
  std::optional<data::PairSample> tokenizer_sample_;
  std::unique_ptr<data::DuplicateFilter> duplicates_;
};

// A pass that does nothing else. One corpus's failure does not hide another's problems.
TextSurvey survey_text(const Config& config, Corpora& corpora, SurveyNeeds needs, Reporter& reporter);

// Finds only which pairs to hold out, at the speed of reading, and makes no pass if there are none.
data::Exclusions choose_exclusions(const Config& config, const Corpora& corpora,
                                   const std::set<std::uint64_t>& reserved_sources, Reporter& reporter);

}  // namespace verto::pipeline
