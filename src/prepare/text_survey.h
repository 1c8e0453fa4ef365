#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/reporter.h"
#include "corpus/duplicates.h"
#include "corpus/hold_out.h"
#include "corpus/sample.h"
#include "corpus/survey.h"
#include "corpus/validation_check.h"
#include "prepare/corpora.h"
#include "prepare/validation_pairs.h"

namespace verto {

// Samples cost memory and time, so a pass takes only those that will be used.
struct SurveyNeeds {
  bool tokenizer_sample = false;
  bool estimates = false;
};

// What estimates for one training corpus rest on.
struct CorpusSketch {
  DropCounts counts;                // by the filters that need no tokenizer
  std::vector<SampledPair> sample;  // of the pairs that those keep
};

// What one pass over all the text found.
struct TextSurvey {
  std::vector<Diagnostic> diagnostics;  // whatever `allow` says
  ValidationPairs validation;           // of data.valid
  HoldOut hold_out;                     // holds nothing if data.valid is set
  std::vector<CorpusSketch> sketches;   // for estimates
  std::vector<SampledPair> tokenizer_sample;
  std::int64_t usable_pairs = 0;  // that the tokenizer's sample was drawn from
};

// Runs every check on the text over a pass that someone else drives. Reads data.valid itself.
class TextSurveyor {
 public:
  TextSurveyor(const Config& config, Corpora& corpora, SurveyNeeds needs);

  // Returns judge_text(pair).
  std::optional<DropReason> add(std::size_t corpus, const TextPair& pair);

  // A training corpus could not be read to its end.
  void fail(std::size_t corpus, const Error& error);

  // Also sets the text identity of each corpus that was read whole.
  TextSurvey finish();

 private:
  struct Watch {
    CorpusSurvey survey;
    bool is_whole = true;
    std::optional<PairSample> sample;
    std::int64_t duplicates = 0;
  };

  void read_validation();
  void conclude(const Watch& watch, Corpus& corpus);

  const Config* config_;
  Corpora* corpora_;
  Findings findings_;
  TextSurvey result_;
  std::vector<Watch> watches_;
  std::optional<ValidationCheck> validation_check_;
  HoldOutChooser chooser_;
  std::optional<PairSample> tokenizer_sample_;
  std::unique_ptr<DuplicateFilter> duplicates_;
};

// A pass that does nothing else. One corpus's failure does not hide another's problems.
TextSurvey survey_text(const Config& config, Corpora& corpora, SurveyNeeds needs, Reporter& reporter);

// A pass that finds only TextSurvey::hold_out, at the speed of reading.
HoldOut choose_hold_out(const Config& config, const Corpora& corpora, Reporter& reporter);

}  // namespace verto
