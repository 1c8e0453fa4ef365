#pragma once

#include <optional>
#include <string>
#include <vector>
#include "common/findings.h"
#include "metrics/metric.h"
#include "verto/evaluate.h"

namespace verto::metrics {

struct NamedLines {
  std::string name;
  std::vector<std::string> lines;
};

// Systems and references, line for line.
struct TestSet {
  std::vector<NamedLines> systems;  // the first is the baseline
  std::vector<NamedLines> references;
  std::vector<std::string> sources;  // if given; they are only shown
};

struct SystemScores {
  struct Measure {
    double score = 0;
    Interval interval;
    std::optional<double> p_value;  // against the baseline
  };

  std::vector<Measure> measures;   // [metrics]
  Scores scores;                   // the same, as the library gives them
  std::vector<double> line_chrfs;  // [lines]
};

struct Evaluation {
  std::vector<Metric> metrics;  // BLEU, chrF, chrF++ and TER
  BleuTokenizer tokenizer = BleuTokenizer::mteval_13a;
  std::vector<SystemScores> systems;
};

// An unset tokenizer goes by the first reference's script. Whatever would make the scores mislead goes to
// `findings`, which is thrown if it holds an error.
Evaluation evaluate_systems(const TestSet& set, std::optional<BleuTokenizer> tokenizer, bool lowercase,
                            Findings& findings, const ProgressSink& on_progress);

// The lines with the lowest chrF, worst first. Those whose references are all blank are left out.
std::vector<std::size_t> worst_lines(const TestSet& set, const SystemScores& system, std::size_t count);

}  // namespace verto::metrics
