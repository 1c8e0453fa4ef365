#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "metrics/bleu.h"
#include "metrics/chrf.h"
#include "metrics/scored_text.h"
#include "verto/evaluate.h"

namespace verto::metrics {

// Scores one system, a line at a time.
class Evaluation {
 public:
  // `names` are the hypotheses' and then each reference's. An unset tokenizer goes by the first reference's
  // script.
  Evaluation(const std::vector<std::string>& names, std::optional<BleuTokenizer> tokenizer, bool lowercase);

  void add(std::vector<std::string> row);  // [names]

  // Adds to `findings` whatever would make the scores mislead.
  [[nodiscard]] Scores finish(Findings& findings) const;

 private:
  std::vector<ScoredText> texts_;
  std::optional<BleuTokenizer> tokenizer_;
  bool lowercase_;
  std::map<BleuTokenizer, Bleu> bleus_;  // several, since the script is known only at the end
  Chrf chrf_;
};

}  // namespace verto::metrics
